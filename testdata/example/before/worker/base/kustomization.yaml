apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
configMapGenerator:
  - name: worker
    literals:
      - QUEUE=orders
      - BATCH_SIZE=10
