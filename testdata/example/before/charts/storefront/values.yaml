replicas: 1
image:
  repository: registry.example.com/shop/storefront
  tag: ""
resources:
  requests:
    cpu: 100m
    memory: 128Mi
