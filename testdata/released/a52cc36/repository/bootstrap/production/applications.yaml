apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: web}
  source:
    repoURL: https://git.example.com/mirror/fleet.git
    targetRevision: release
    path: web
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: exec, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: exec}
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: plugins/exec
    plugin: {name: concatenate, env: [{name: TIER, value: gold}], parameters: [{name: zones, string: a}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: native, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: native}
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: plugins/kustomize
    plugin: {name: kustomize-with-helm}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: vault, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: vault}
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: plugins/vault
    plugin: {name: argocd-vault-plugin}
