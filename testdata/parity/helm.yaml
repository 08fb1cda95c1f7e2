# Each entry is an Application: its name, and its source or sources. See parity/doc.go.
helm-defaults: {path: charts/echo}
helm-empty-options: {path: charts/echo, helm: {}}
helm-trailing-slash: {path: ./charts/echo/, targetRevision: HEAD}
helm-release-name: {path: charts/echo, helm: {releaseName: other}}
fails-helm-release-name: {path: charts/echo, helm: {releaseName: Not_Valid}}
helm-namespace: {path: charts/echo, helm: {namespace: elsewhere}}
helm-version: {path: charts/echo, helm: {version: v3}}
fails-helm-version: {path: charts/echo, helm: {version: v2}}
helm-value-file: {path: charts/echo, helm: {valueFiles: [staging.yaml]}}
helm-value-order: {path: charts/echo, helm: {valueFiles: [production.yaml, staging.yaml]}}
helm-value-repeat: {path: charts/echo, helm: {valueFiles: [staging.yaml, production.yaml, staging.yaml]}}
helm-value-glob: {path: charts/echo, helm: {valueFiles: ["regions/*.yaml"]}}
helm-value-glob-explicit: {path: charts/echo, helm: {valueFiles: ["regions/*.yaml", regions/east.yaml]}}
helm-value-root: {path: charts/echo, helm: {valueFiles: [/values/shared.yaml]}}
helm-value-parent: {path: charts/echo, helm: {valueFiles: [../../values/shared.yaml]}}
helm-value-variable: {path: charts/echo, helm: {valueFiles: [/values/$ARGOCD_APP_NAMESPACE.yaml]}}
helm-value-symlink: {path: charts/echo, helm: {valueFiles: [linked.yaml]}}
helm-value-documents: {path: charts/echo, helm: {valueFiles: [documents.yaml]}}
helm-value-empty: {path: charts/echo, helm: {valueFiles: [empty.yaml]}}
helm-value-ignored: {path: charts/echo, helm: {valueFiles: [absent.yaml, "absent/*.yaml", staging.yaml], ignoreMissingValueFiles: true}}
fails-helm-value-missing: {path: charts/echo, helm: {valueFiles: [absent.yaml]}}
fails-helm-value-glob: {path: charts/echo, helm: {valueFiles: ["absent/*.yaml"]}}
fails-helm-value-broken: {path: charts/echo, helm: {valueFiles: [broken.yaml]}}
fails-helm-value-outside: {path: charts/echo, helm: {valueFiles: [../../../outside.yaml]}}
fails-helm-value-scheme: {path: charts/echo, helm: {valueFiles: ["secrets://staging.yaml"]}}
helm-inline: {path: charts/echo, helm: {valueFiles: [staging.yaml], values: "replicas: 8\nlarge: 12345678\nflag: on"}}
helm-inline-null: {path: charts/echo, helm: {values: "nested: {removable: null}\nnew: null"}}
helm-inline-template: {path: charts/echo, helm: {values: "template: '{{ .Release.Name | upper }}'"}}
helm-object: {path: charts/echo, helm: {values: "lost: true", valuesObject: {replicas: 1000000, image: {tag: "2"}}}}
fails-helm-inline: {path: charts/echo, helm: {values: "- a list"}}
fails-helm-template: {path: charts/echo, helm: {values: "refuse: true"}}
helm-set-types: {path: charts/echo, helm: {parameters: [{name: replicas, value: "3"}, {name: flag, value: "true"}, {name: zero, value: "007"}]}}
helm-set-string: {path: charts/echo, helm: {parameters: [{name: replicas, value: "3", forceString: true}]}}
helm-set-both: {path: charts/echo, helm: {parameters: [{name: replicas, value: "3", forceString: true}, {name: replicas, value: "4"}]}}
helm-set-twice: {path: charts/echo, helm: {parameters: [{name: replicas, value: "3"}, {name: replicas, value: "4"}]}}
helm-set-commas: {path: charts/echo, helm: {parameters: [{name: text, value: "a,b"}, {name: list, value: "{a,b}"}, {name: escaped, value: 'a\,b'}]}}
helm-set-paths: {path: charts/echo, helm: {parameters: [{name: "ports[1]", value: "81"}, {name: 'dotted\.key', value: x}]}}
helm-set-null: {path: charts/echo, helm: {parameters: [{name: nested.removable, value: "null"}, {name: blank}]}}
helm-set-variables:
  path: charts/echo
  targetRevision: main
  helm:
    parameters:
      - {name: app, value: "$ARGOCD_APP_NAME $ARGOCD_APP_NAMESPACE $ARGOCD_APP_PROJECT_NAME $$literal $UNSET"}
      - {name: source, value: "$ARGOCD_APP_SOURCE_PATH $ARGOCD_APP_SOURCE_TARGET_REVISION $ARGOCD_APP_SOURCE_REPO_URL"}
      - {name: commit, value: "$ARGOCD_APP_REVISION $ARGOCD_APP_REVISION_SHORT $ARGOCD_APP_REVISION_SHORT_8"}
fails-helm-set-index: {path: charts/echo, helm: {parameters: [{name: "ports[x]", value: "1"}]}}
helm-set-file: {path: charts/echo, helm: {fileParameters: [{name: banner, path: banner.txt}, {name: shared, path: /values/shared.yaml}]}}
fails-helm-set-file: {path: charts/echo, helm: {fileParameters: [{name: banner, path: absent.txt}]}}
helm-skip-crds: {path: charts/echo, helm: {skipCrds: true}}
helm-skip-tests: {path: charts/echo, helm: {skipTests: true}}
helm-kube-version: {path: charts/echo, helm: {kubeVersion: 1.29.4}}
helm-kube-suffix: {path: charts/echo, helm: {kubeVersion: v1.31.2+k3s1}}
helm-api-versions: {path: charts/echo, helm: {apiVersions: [own.example/v1/Thing]}}
helm-umbrella: {path: charts/umbrella}
helm-condition: {path: charts/umbrella, helm: {parameters: [{name: part.enabled, value: "false"}]}}
helm-tags: {path: charts/umbrella, helm: {valuesObject: {tags: {extras: false}}}}
helm-subchart-null: {path: charts/umbrella, helm: {values: "part: {size: null}\ntwin: {colour: null}\nglobal: {zone: a}"}}
helm-file-dependency: {path: charts/neighbour, helm: {values: "part: {colour: green}"}}
helm-schema: {path: charts/strict, helm: {values: "count: 2"}}
helm-schema-skipped: {path: charts/strict, helm: {values: "count: two", skipSchemaValidation: true}}
fails-helm-schema: {path: charts/strict, helm: {values: "count: two"}}
fails-helm-kube-constraint: {path: charts/strict, helm: {kubeVersion: 1.25.0}}
fails-helm-library: {path: charts/library}
fails-helm-no-chart: {path: plain/mixed, helm: {releaseName: none}}
helm-override-general: {path: charts/overridden, helm: {releaseName: spec, values: "kept: true"}}
helm-override-own: {path: charts/overridden}
tenant/helm-override-tenant: {path: charts/overridden}
tenant/helm-other-namespace: {path: charts/echo, helm: {parameters: [{name: app, value: $ARGOCD_APP_NAME}]}}
helm-remote: {chart: part, targetRevision: 0.1.0, helm: {passCredentials: true, values: "colour: white"}}
helm-remote-ref:
  - {chart: part, targetRevision: 0.1.0, helm: {valueFiles: [$config/values/shared.yaml]}}
  - {ref: config, name: values}
helm-ref-file:
  - {path: charts/echo, helm: {valueFiles: [$any/values/team.yaml], fileParameters: [{name: motd, path: $any/kustomize/base/motd.txt}]}}
  - {ref: any, path: plain/lists}
fails-helm-ref-unknown:
  - {path: charts/echo, helm: {valueFiles: [$other/values/team.yaml]}}
  - {ref: config}
helm-inflated: {path: kustomize/inflated}
helm-inflated-capabilities: {path: kustomize/inflated, kustomize: {kubeVersion: 1.30.1, apiVersions: [own.example/v1/Thing]}}
helm-value-deep-glob: {path: charts/echo, helm: {valueFiles: ["**/*st.yaml"]}}
helm-inline-anchors: {path: charts/echo, helm: {values: "first: &shared {a: 1}\nsecond: {<<: *shared, b: 0o17, c: 1e3, d: 2026-01-01}"}}
helm-object-null: {path: charts/echo, helm: {valuesObject: {nested: {removable: null}, ratio: 0.5, words: ["yes", "", "null"]}}}
helm-set-equals: {path: charts/echo, helm: {parameters: [{name: query, value: "a=b=c"}, {name: spaced, value: " é "}]}}
helm-set-over-inline: {path: charts/echo, helm: {values: "image: {tag: inline}", parameters: [{name: image.tag, value: set}]}}
helm-ref-glob:
  - {chart: part, targetRevision: 0.1.0, helm: {valueFiles: ["$config/values/*.yaml"]}}
  - {ref: config}
fails-helm-ref-missing:
  - {path: charts/echo, helm: {valueFiles: [$config/values/absent.yaml]}}
  - {ref: config}
fails-helm-ref-twice:
  - {path: charts/echo, helm: {valueFiles: [$config/values/team.yaml]}}
  - {ref: config}
  - {ref: config}
helm-sources-repeat: [{path: charts/echo}, {path: charts/echo, helm: {values: "replicas: 9"}}]
helm-formats: {path: charts/formats}
helm-documents: {path: charts/documents}
helm-documents-no-tests: {path: charts/documents, helm: {skipTests: true}}
helm-document-without-metadata: {path: charts/documents, helm: {valuesObject: {extra: "{apiVersion: v1, kind: ConfigMap}"}}}
helm-document-null: {path: charts/documents, helm: {valuesObject: {extra: "null"}}}
fails-helm-document-kindless: {path: charts/documents, helm: {valuesObject: {extra: "key: value"}}}
fails-helm-document-text: {path: charts/documents, helm: {valuesObject: {extra: text}}}
fails-helm-document-annotation: {path: charts/documents, helm: {valuesObject: {extra: "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {port: 80}}}"}}}
fails-helm-notes: {path: charts/documents, helm: {values: "refuseInNotes: true"}}
helm-family: {path: charts/family}
helm-family-nulls: {path: charts/family, helm: {values: "global: {deep: null}\nchild: {grandchild: {own: {a: null}, from: null}}"}}
helm-family-disabled: {path: charts/family, helm: {values: "child: {enabled: false, count: many}"}}
helm-family-text-condition: {path: charts/family, helm: {parameters: [{name: child.enabled, value: "false", forceString: true}]}}
fails-helm-family-schema: {path: charts/family, helm: {values: "child: {count: many}"}}
fails-helm-family-scalar: {path: charts/family, helm: {values: "child: text"}}
helm-fetched-dependency: {path: charts/fetching, helm: {values: "fetched: {size: large}"}}
fails-helm-unvendored: {path: charts/unvendored}
fails-helm-stale-lock: {path: charts/stale}
fails-helm-unversioned: {path: charts/unversioned}
helm-bare-metadata: {path: charts/bare}
helm-value-url: {path: charts/echo, helm: {valueFiles: ["@server@/files/values/shared.yaml"]}}
fails-helm-value-url: {path: charts/echo, helm: {valueFiles: ["@server@/files/absent.yaml"], ignoreMissingValueFiles: true}}
fails-helm-value-folder: {path: charts/echo, helm: {valueFiles: [regions]}}
helm-inflated-fetched: {path: kustomize/fetched-chart}
helm-inflated-merged: {path: kustomize/merged-values}
helm-document-repeated-key: {path: charts/documents, helm: {valuesObject: {extra: "{apiVersion: v1, kind: Pod, metadata: {name: first, name: last}}"}}}
fails-helm-ref-variable:
  - {path: charts/echo, helm: {valueFiles: [$ARGOCD_APP_NAMESPACE.yaml], ignoreMissingValueFiles: true}}
  - {path: plain/lists}
helm-ref-not-first: [{path: charts/echo, helm: {valueFiles: [./$ARGOCD_APP_NAMESPACE.yaml], ignoreMissingValueFiles: true}}, {path: plain/lists}]
helm-ref-in-one-source: {path: charts/echo, helm: {valueFiles: [$unset/values/team.yaml]}}
helm-ref-one-commit:
  - {path: charts/echo, targetRevision: lists/1.2.0, helm: {valueFiles: [$config/values/old.yaml]}}
  - {ref: config, targetRevision: v1.0.0}
helm-ref-older:
  - {chart: part, targetRevision: 0.x, helm: {valueFiles: [$config/values/old.yaml]}}
  - {ref: config, targetRevision: 1.x}
fails-helm-ref-other-commit:
  - {path: charts/echo, targetRevision: v1.0.0, helm: {valueFiles: [$config/values/team.yaml]}}
  - {ref: config, targetRevision: main}
fails-helm-ref-two-revisions:
  - {chart: part, targetRevision: 0.1.0, helm: {valueFiles: [$a/values/team.yaml, $b/values/shared.yaml]}}
  - {ref: a, targetRevision: v1.0.0}
  - {ref: b, targetRevision: main}
fails-helm-ref-chart:
  - {path: charts/echo, helm: {valueFiles: [$part/values.yaml]}}
  - {ref: part, chart: part, targetRevision: 0.1.0}
fails-helm-ref-outside:
  - {path: charts/echo, helm: {valueFiles: [$config/../outside.yaml]}}
  - {ref: config}
helm-remote-variables: {chart: part, targetRevision: "*", helm: {parameters: [{name: at, value: "$ARGOCD_APP_REVISION $ARGOCD_APP_SOURCE_TARGET_REVISION"}]}}
helm-remote-v: {chart: part, targetRevision: v0.1.0, helm: {parameters: [{name: at, value: $ARGOCD_APP_REVISION}]}}
helm-remote-with-path: {chart: part, path: ignored, targetRevision: 0.1.0, helm: {valueFiles: [/values.yaml]}}
helm-annotated-tag: {path: charts/echo, targetRevision: v1.0.0, helm: {parameters: [{name: at, value: $ARGOCD_APP_REVISION}]}}
fails-helm-remote-version: {chart: part, targetRevision: 9.0.0}
fails-helm-remote-chart: {chart: absent, targetRevision: 0.1.0}
helm-oci: {repoURL: "@host@/team", chart: web, targetRevision: 1.0.0}
helm-oci-slashes: {repoURL: "@host@", chart: team/web, targetRevision: 1.1.0+build.2, helm: {parameters: [{name: color, value: $ARGOCD_APP_REVISION}]}}
helm-oci-range: {repoURL: "@host@/team", chart: web, targetRevision: 1.x, helm: {parameters: [{name: color, value: $ARGOCD_APP_REVISION}]}}
helm-oci-artifact: {repoURL: "oci://@host@/team/web", path: ., targetRevision: 1.0.0, helm: {parameters: [{name: color, value: $ARGOCD_APP_REVISION}]}}
helm-oci-artifact-and-chart: {repoURL: "oci://@host@/team/web", chart: unused, targetRevision: 1.0.0}
helm-oci-artifact-ref:
  - {repoURL: "oci://@host@/team/web", path: ., targetRevision: 1.0.x, helm: {valueFiles: [$config/values/team.yaml]}}
  - {ref: config}
helm-oci-artifact-no-path:
  - {repoURL: "oci://@host@/team/web", targetRevision: 1.0.0}
  - {path: plain/lists}
fails-helm-oci-scheme-and-chart: {repoURL: "oci://@host@/team", chart: web, targetRevision: 1.0.0}
fails-helm-oci-as-ref:
  - {path: charts/echo, helm: {valueFiles: [$bundle/values.yaml]}}
  - {repoURL: "oci://@host@/team/bundle", targetRevision: 1.0.0, ref: bundle}
helm-oci-artifact-build: {repoURL: "oci://@host@/team/web", path: ., targetRevision: 1.1.0_build.2}
fails-helm-oci-artifact-build: {repoURL: "oci://@host@/team/web", path: ., targetRevision: 1.1.0+build.2}
fails-helm-oci-artifact-range: {repoURL: "oci://@host@/team/web", path: ., targetRevision: 1.x}
helm-default-apis: {path: charts/default-apis}
