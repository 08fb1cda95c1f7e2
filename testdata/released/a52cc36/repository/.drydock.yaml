argocdVersion: "3.5"
kubeVersion: 1.32.0
apiVersions: [default.example.com/v1]
fixtures: [ci/providers.yaml]
environments:
  production:
    argocdVersion: "3.4"
    kubeVersion: 1.31.0
    apiVersions: [production.example.com/v1]
    fixtures: [ci/clusters.yaml]
    entries:
      - bootstrap/production
      - path: charts/apps
        helm:
          valueFiles: [values-production.yaml]
  lab:
    entries:
      - path: roots
        directory:
          jsonnet:
            libs: [vendor]
            extVars: [{name: cluster, value: lab}]
  failing:
    entries: [bootstrap/failing]
aliases: [https://git.example.com/mirror/fleet.git]
followRevisions: [release]
diff:
  stripAttrs: [example.com/build]
  skipKinds: [ServiceMonitor]
  skipCRDs: true
  skipSecrets: true
  failOn: [scale-to-zero]
diagnostics:
  ignore: [directory.document-skipped]
  raise: [appset.no-applications]
