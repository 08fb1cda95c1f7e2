clusters:
  - name: east
    server: https://east.example
    project: shop
    labels: {env: production}
    annotations: {}
    namespaces: []
    clusterResources: false
    kubeVersion: "1.33"
    apiVersions: [monitoring.coreos.com/v1]
