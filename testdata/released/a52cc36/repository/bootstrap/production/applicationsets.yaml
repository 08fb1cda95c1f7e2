apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: clusters, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusters: {selector: {matchLabels: {env: production}}}
  template:
    metadata: {name: "cluster-{{ .name }}"}
    spec:
      project: default
      destination: {name: east, namespace: "cluster-{{ .name }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: decisions, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusterDecisionResource: {configMapRef: placement, name: web}
  template:
    metadata: {name: "decision-{{ .name }}"}
    spec:
      project: default
      destination: {name: east, namespace: "decision-{{ .name }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: repositories, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - scmProvider: {github: {organization: shop}, filters: [{pathsExist: [deploy/kustomization.yaml]}]}
  template:
    metadata: {name: "scm-{{ .repository }}-{{ .short_sha_7 }}"}
    spec:
      project: default
      destination: {name: east, namespace: "scm-{{ .repository }}-{{ .short_sha_7 }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: pull-requests, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - pullRequest: {github: {owner: shop, repo: web, labels: [preview]}}
  template:
    metadata: {name: "pr-{{ .number }}-{{ .branch }}-{{ .author }}"}
    spec:
      project: default
      destination: {name: east, namespace: "pr-{{ .number }}-{{ .branch }}-{{ .author }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: tenants, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - plugin: {configMapRef: {name: tenants}, input: {parameters: {tier: gold}}}
  template:
    metadata: {name: "tenant-{{ .tenant }}"}
    spec:
      project: default
      destination: {name: east, namespace: "tenant-{{ .tenant }}"}
      source: {repoURL: "https://git.example.com/org/fleet.git", targetRevision: HEAD, path: charts/versions}
