# Each entry is an Application: its name, and its source or sources. See parity/doc.go.
kustomize-base: {path: kustomize/base}
kustomize-overlay: {path: kustomize/overlay}
kustomize-prefix: {path: kustomize/overlay, kustomize: {namePrefix: new-}}
kustomize-suffix: {path: kustomize/base, kustomize: {nameSuffix: -v2}}
kustomize-namespace: {path: kustomize/overlay, kustomize: {namespace: other}}
kustomize-image-tag: {path: kustomize/overlay, kustomize: {images: ["nginx:1.30"]}}
kustomize-image-name: {path: kustomize/overlay, kustomize: {images: ["nginx=mirror.example/nginx"]}}
kustomize-image-port: {path: kustomize/base, kustomize: {images: ["registry.example:5000/proxy:3"]}}
kustomize-image-digest: {path: kustomize/base, kustomize: {images: ["nginx@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"]}}
kustomize-image-variable: {path: kustomize/base, kustomize: {images: ["nginx:$ARGOCD_APP_REVISION_SHORT"]}}
kustomize-replicas: {path: kustomize/overlay, kustomize: {replicas: [{name: web, count: 6}]}}
kustomize-replicas-text: {path: kustomize/base, kustomize: {replicas: [{name: web, count: "0"}]}}
fails-kustomize-replicas-word: {path: kustomize/base, kustomize: {replicas: [{name: web, count: many}]}}
fails-kustomize-replicas-name: {path: kustomize/base, kustomize: {replicas: [{name: absent, count: 2}]}}
kustomize-labels: {path: kustomize/base, kustomize: {commonLabels: {team: a, app-name: $ARGOCD_APP_NAME}}}
kustomize-labels-forced: {path: kustomize/base, kustomize: {commonLabels: {tier: other}, forceCommonLabels: true}}
fails-kustomize-labels-taken: {path: kustomize/base, kustomize: {commonLabels: {tier: other}}}
kustomize-labels-no-selector: {path: kustomize/base, kustomize: {commonLabels: {team: a}, labelWithoutSelector: true}}
kustomize-labels-templates: {path: kustomize/base, kustomize: {commonLabels: {team: a}, labelWithoutSelector: true, labelIncludeTemplates: true}}
fails-kustomize-labels-templates: {path: kustomize/base, kustomize: {commonLabels: {team: a}, labelIncludeTemplates: true}}
kustomize-annotations: {path: kustomize/base, kustomize: {commonAnnotations: {link: "https://example.org/a,b", raw: $ARGOCD_APP_NAME}}}
kustomize-annotations-variables: {path: kustomize/base, kustomize: {commonAnnotations: {app: "${ARGOCD_APP_NAME}"}, commonAnnotationsEnvsubst: true}}
kustomize-annotations-forced: {path: kustomize/base, kustomize: {commonAnnotations: {owner: other}, forceCommonAnnotations: true}}
fails-kustomize-annotations-taken: {path: kustomize/base, kustomize: {commonAnnotations: {owner: other}}}
kustomize-patch-file: {path: kustomize/base, kustomize: {patches: [{path: scale.yaml}]}}
kustomize-patch-target:
  path: kustomize/overlay
  kustomize:
    patches:
      - target: {group: apps, version: v1, kind: Deployment, name: web, labelSelector: role=front, annotationSelector: scaled=yes}
        patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'
kustomize-patch-options:
  path: kustomize/base
  kustomize:
    patches:
      - target: {kind: Service, namespace: edge}
        options: {allowNameChange: true}
        patch: "{apiVersion: v1, kind: Service, metadata: {name: renamed}}"
fails-kustomize-patch: {path: kustomize/base, kustomize: {patches: [{target: {kind: Service}, patch: '[{"op": "remove", "path": "/spec/absent"}]'}]}}
kustomize-component: {path: kustomize/overlay, kustomize: {components: [../monitoring]}}
kustomize-component-ignored: {path: kustomize/base, kustomize: {components: [../absent, ../monitoring], ignoreMissingComponents: true}}
fails-kustomize-component: {path: kustomize/base, kustomize: {components: [../absent]}}
kustomize-override: {path: kustomize/overridden, kustomize: {namePrefix: kept-, nameSuffix: -lost}}
kustomize-version: {path: kustomize/overlay, kustomize: {version: v5}}
fails-kustomize-missing: {path: kustomize/missing}
fails-kustomize-restricted: {path: kustomize/reaching}
fails-kustomize-none: {path: plain/mixed, kustomize: {namePrefix: a-}}
fails-two-types: {path: kustomize/base, kustomize: {namePrefix: a-}, helm: {releaseName: a}}
kustomize-image-twice: {path: kustomize/base, kustomize: {images: ["nginx=mirror.example/nginx", "nginx:1.31"]}}
kustomize-image-keep-tag: {path: kustomize/overlay, kustomize: {images: ["nginx=mirror.example/nginx:*"]}}
kustomize-image-unused: {path: kustomize/base, kustomize: {images: ["absent:1"]}}
kustomize-labels-like-numbers: {path: kustomize/base, kustomize: {commonLabels: {release: "1.10", stable: "true"}}}
kustomize-patch-no-match: {path: kustomize/base, kustomize: {patches: [{target: {kind: Absent}, patch: '[{"op": "remove", "path": "/spec"}]'}]}}
fails-kustomize-patch-file: {path: kustomize/base, kustomize: {patches: [{path: absent.yaml}]}}
fails-kustomize-patch-outside: {path: kustomize/overlay, kustomize: {patches: [{path: ../base/scale.yaml}]}}
kustomize-legacy: {path: kustomize/legacy}
kustomize-legacy-edited: {path: kustomize/legacy, kustomize: {images: ["nginx:new"], commonLabels: {a: b}, patches: [{target: {kind: Service}, patch: '[{"op": "add", "path": "/spec/type", "value": "NodePort"}]'}]}}
kustomize-modern: {path: kustomize/modern}
kustomize-modern-edited: {path: kustomize/modern, kustomize: {namespace: other, commonLabels: {a: b}, labelWithoutSelector: true}}
kustomize-custom-kinds: {path: kustomize/custom}
kustomize-openapi: {path: kustomize/schema}
kustomize-remote: {path: kustomize/remote}
kustomize-nothing: {path: kustomize/nothing}
kustomize-linked-base: {path: kustomize/linked}
kustomize-beside-a-chart: {path: kustomize/with-chart}
kustomize-of-a-component: {path: kustomize/monitoring}
fails-kustomize-linked-file: {path: kustomize/linked-file}
fails-kustomize-empty: {path: kustomize/empty}
fails-kustomize-cycle: {path: kustomize/cycle}
fails-kustomize-misspelt: {path: kustomize/misspelt}
fails-kustomize-repeated: {path: kustomize/repeated}
fails-kustomize-ambiguous: {path: kustomize/ambiguous}
fails-kustomize-without-enable-helm: {path: kustomize/fetched-chart}
