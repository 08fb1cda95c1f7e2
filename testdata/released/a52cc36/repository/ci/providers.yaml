clusterDecisions:
  - configMapRef: placement
    resourceName: web
    labels: {}
    matchKey: clusterName
    decisions: [{clusterName: east}]
scmRepositories:
  - provider: github
    organization: shop
    repository: web
    repositoryID: 7
    url: https://github.com/shop/web.git
    branch: main
    sha: 0a1b2c3d4e5f
    labels: []
    paths: [deploy/kustomization.yaml]
    archived: false
  - {provider: azureDevOps, organization: shop, project: retail, repository: api, url: "https://dev.example.com/shop/api", branch: main}
pullRequests:
  - provider: github
    organization: shop
    repository: web
    number: 12
    branch: new-cart
    targetBranch: main
    headSHA: 0a1b2c3d4e5f
    title: New cart
    author: someone
    labels: [preview]
    state: open
  - {provider: azuredevops, organization: shop, project: retail, repository: api}
plugins:
  - configMapRef: tenants
    input: {tier: gold}
    outputs: [{tenant: one}]
