apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: worker
  namespace: argocd
  labels:
    tier: production
spec:
  project: default
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: worker/overlays/production
  destination:
    server: https://kubernetes.default.svc
    namespace: shop-production
  syncPolicy:
    automated:
      prune: true
