apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: storefront
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.com/org/fleet.git
        revision: HEAD
        directories:
          - path: environments/*
  template:
    metadata:
      name: storefront-{{ .path.basename }}
      labels:
        tier: "{{ .path.basename }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/org/fleet.git
        targetRevision: HEAD
        path: charts/storefront
        helm:
          releaseName: storefront
          valueFiles:
            - /{{ .path.path }}/storefront.yaml
      destination:
        server: https://kubernetes.default.svc
        namespace: shop-{{ .path.basename }}
      syncPolicy:
        automated:
          prune: true
