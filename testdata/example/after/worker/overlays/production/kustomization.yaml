apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
images:
  - name: registry.example.com/shop/worker
    newTag: 1.8.0
configMapGenerator:
  - name: worker
    behavior: merge
    literals:
      - BATCH_SIZE=200
