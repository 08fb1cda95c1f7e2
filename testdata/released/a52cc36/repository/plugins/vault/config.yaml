apiVersion: v1
kind: ConfigMap
metadata: {name: vault}
data:
  endpoint: <path:kv/data/web#endpoint>
