apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "{{ .Values.name }}", namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: "{{ .Values.name }}"}
  source:
    repoURL: https://git.example.com/org/fleet.git
    targetRevision: HEAD
    path: charts/versions
