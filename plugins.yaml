# The catalog of the plugins. `make dist` writes the Krew manifests from it, and a test
# checks .krew.yaml, .goreleaser.yaml and cmd/ against it.
homepage: https://github.com/kubectl-drydock/drydock
platforms: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
# Installed with every plugin.
files: [LICENSE]

# Krew puts only a plugin's binary on PATH, and has no dependencies between plugins.
# Its companions are the programs that it finds beside itself.
plugins:
  - name: drydock-render
    binary: kubectl-drydock_render
    shortDescription: Render Argo CD Applications without a cluster
    description: |
      Finds the Applications and ApplicationSets of a Git repository, and renders
      them as Argo CD would. It needs no cluster, no Argo CD server, and no helm,
      kustomize or git program. Its output is a table, YAML, or the JSON stream
      that drydock-diff, drydock-images and drydock-diag read.
    caveats: |
      Secrets are masked, so the output is not for `kubectl apply`.

  - name: drydock-diff
    binary: kubectl-drydock_diff
    companions: [kubectl-drydock_render]
    shortDescription: Preview a change to an Argo CD repository
    description: |
      Shows what a branch or an uncommitted edit does to every Application of an
      Argo CD repository, and which of the changes are risky. It needs no cluster,
      and writes text, Markdown for a pull request, HTML or JSON.
    caveats: |
      It compares two states of the repository, and never the live cluster.

  - name: drydock-images
    binary: kubectl-drydock_images
    companions: [kubectl-drydock_render]
    shortDescription: List the images an Argo CD repository deploys
    description: |
      Lists the container images that the Applications of an Argo CD repository
      deploy, or those that a change adds, removes or replaces. It needs no
      cluster.
    caveats: |
      An image that an operator or a webhook adds at run time is not listed.

  - name: drydock-diag
    binary: kubectl-drydock_diag
    companions: [kubectl-drydock_render]
    shortDescription: Check an Argo CD repository before the merge
    description: |
      Finds what Argo CD or the cluster would reject in an Argo CD repository. It
      needs no cluster, and writes text, JSON, SARIF, JUnit or GitHub annotations.
    caveats: |
      By default it only discovers Applications: --render checks their manifests.
