# Each entry is an Application: its name, and its source or sources. See parity/doc.go.
directory-flat: {path: plain/mixed}
directory-recurse: {path: plain/mixed, directory: {recurse: true}}
directory-include: {path: plain/mixed, directory: {include: "*.yaml"}}
directory-include-deep: {path: plain/mixed, directory: {recurse: true, include: "{sub/*,*.json}"}}
directory-exclude: {path: plain/mixed, directory: {recurse: true, exclude: "*.yaml"}}
directory-both: {path: plain/mixed, directory: {include: "*.y*ml", exclude: "a.*"}}
directory-any-extension: {path: plain/extensions, directory: {disableExtensionFilter: true, include: "*.sealed"}}
directory-lists: {path: plain/lists}
directory-repeats: {path: plain/repeats}
directory-symlink: {path: plain/linked}
directory-nothing: {path: plain/nothing}
directory-on-kustomization: {path: kustomize/plain, directory: {recurse: true, exclude: kustomization.yaml}}
directory-with-a-name-that-is-longer-than-any-label-value-may-be-x: {path: plain/lists}
directory-tag: {path: plain/lists, targetRevision: "1.*", tagPrefix: lists/}
directory-tag-exact: {path: plain/lists, targetRevision: 1.2.0, tagPrefix: lists/}
directory-sources: [{path: plain/mixed}, {path: plain/repeats}, {path: kustomize/plain}]
tenant/directory-other-namespace: {path: plain/mixed}
fails-directory-broken: {path: plain/broken}
fails-directory-absent: {path: plain/absent}
fails-directory-file: {path: plain/mixed/a.yaml}
fails-directory-outside: {path: ../outside}
fails-directory-absolute: {path: /plain/mixed}
fails-plugin: {path: plain/mixed, plugin: {name: absent, env: [{name: A, value: b}], parameters: [{name: c, string: d}, {name: e, array: [f]}, {name: g, map: {h: i}}]}}
jsonnet-object: {path: jsonnet/single}
jsonnet-variables: {path: jsonnet/app, directory: {jsonnet: {libs: [jsonnet/lib], extVars: [{name: stage, value: $ARGOCD_APP_NAME}]}}}
jsonnet-code: {path: jsonnet/app, directory: {jsonnet: {libs: [/jsonnet/lib], extVars: [{name: stage, value: "{a: 1}", code: true}]}}}
jsonnet-arguments:
  path: jsonnet/app
  directory:
    jsonnet:
      libs: [jsonnet/lib]
      extVars: [{name: stage, value: test}]
      tlas: [{name: name, value: given}, {name: count, value: "1 + 2", code: true}]
fails-jsonnet-library: {path: jsonnet/app, directory: {jsonnet: {extVars: [{name: stage, value: test}]}}}
fails-jsonnet-variable: {path: jsonnet/app, directory: {jsonnet: {libs: [jsonnet/lib]}}}
directory-include-nothing: {path: plain/mixed, directory: {include: "*.absent"}}
directory-include-class: {path: plain/mixed, directory: {include: "[a-b].y?ml"}}
directory-exclude-folder: {path: plain/mixed, directory: {recurse: true, exclude: "{sub,.hidden}/*"}}
directory-winding-path: {path: plain/lists/../mixed/}
fails-jsonnet-syntax: {path: jsonnet/app, directory: {jsonnet: {libs: [jsonnet/lib], extVars: [{name: stage, value: "{", code: true}]}}}
fails-jsonnet-library-outside: {path: jsonnet/single, directory: {jsonnet: {libs: [../outside]}}}
directory-no-manifests: {path: plain/odd, directory: {include: "{values.yaml,empty.yaml,null.jsonnet}"}}
directory-marked: {path: plain/odd, directory: {include: marked.yaml}}
directory-nested-list: {path: plain/odd, directory: {include: nested-list.yaml}}
directory-nameless: {path: plain/odd, directory: {include: nameless.yaml}}
directory-workloads: {path: kustomize/base, directory: {include: web.yaml}}
jsonnet-list: {path: plain/odd, directory: {include: list.jsonnet}}
fails-directory-numeric-label: {path: plain/odd, directory: {include: numeric-label.yaml}}
fails-directory-two-json: {path: plain/odd, directory: {include: two.json}}
fails-directory-kindless: {path: plain/odd, directory: {include: kindless.yaml}}
fails-jsonnet-text: {path: plain/odd, directory: {include: text.jsonnet}}
fails-directory-values-first: {path: plain/odd, directory: {include: values-first.yaml}}
directory-range: {path: plain/lists, targetRevision: ">=0.5.0"}
directory-full-ref: {path: plain/lists, targetRevision: refs/tags/v1.0.0}
directory-prefix-and-branch: {path: plain/lists, targetRevision: main, tagPrefix: lists/}
directory-two-revisions: [{path: plain/lists, targetRevision: v1.0.0}, {path: plain/mixed}]
fails-directory-revision: {path: plain/lists, targetRevision: absent}
fails-directory-range: {path: plain/lists, targetRevision: 2.x}
fails-directory-version-without-v: {path: plain/lists, targetRevision: 1.0.0}
directory-oci: {repoURL: "oci://@host@/team/bundle", path: ., targetRevision: 1.0.0}
directory-oci-folder: {repoURL: "oci://@host@/team/bundle", path: overlay, targetRevision: "*"}
fails-directory-oci-layers: {repoURL: "oci://@host@/team/bundle", path: ., targetRevision: layers}
directory-stray-document: {path: plain/edges, directory: {include: stray.yaml}}
directory-json-items: {path: plain/edges, directory: {include: items.json}}
fails-directory-json-kindless: {path: plain/edges, directory: {include: renovate.json}}
fails-directory-item-kindless: {path: plain/edges, directory: {include: item.yaml}}
fails-directory-api-version: {path: plain/edges, directory: {include: api-version.yaml}}
jsonnet-escaped-variable: {path: plain/edges, directory: {include: "*.jsonnet", jsonnet: {extVars: [{name: v, value: $$ARGOCD_APP_NAME}]}}}
