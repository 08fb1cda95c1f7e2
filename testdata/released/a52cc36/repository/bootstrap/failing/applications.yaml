apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: invalid, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: invalid}
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: charts/invalid
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: invalid-template, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list: {elements: [{name: a}]}
  template:
    metadata: {name: "{{ .missing }}"}
    spec:
      project: default
      destination: {name: east, namespace: "{{ .missing }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: empty, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list: {elements: []}
  template:
    metadata: {name: "{{ .name }}"}
    spec:
      project: default
      destination: {name: east, namespace: "{{ .name }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
