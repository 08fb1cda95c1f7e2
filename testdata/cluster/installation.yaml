# The Argo CD installation. It is stored in the server, and committed to every repository.
- {apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: argocd-cm, namespace: argocd, labels: &labels {app.kubernetes.io/part-of: argocd}}
- apiVersion: v1
  kind: Secret
  metadata: {name: argocd-secret, namespace: argocd, labels: *labels}
  stringData: {server.secretkey: unused-signing-key}
- apiVersion: argoproj.io/v1alpha1
  kind: AppProject
  metadata: {name: default, namespace: argocd}
  spec:
    sourceRepos: ['*']
    destinations: [{namespace: '*', server: '*'}]
    clusterResourceWhitelist: [{kind: '*', group: '*'}]
