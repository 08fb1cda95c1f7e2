apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: drydock-diff
spec:
  version: {{ .TagName }}
  homepage: https://github.com/kubectl-drydock/drydock
  shortDescription: "Preview a change to an Argo CD repository"
  description: |
    Shows what a branch or an uncommitted edit does to every Application of an
    Argo CD repository, and which of the changes are risky. It needs no cluster,
    and writes text, Markdown for a pull request, HTML or JSON.
  caveats: |
    It compares two states of the repository, and never the live cluster.
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_linux_amd64.tar.gz" .TagName }}
    bin: kubectl-drydock_diff
    files:
    - {from: kubectl-drydock_diff, to: .}
    - {from: kubectl-drydock_render, to: .}
    - {from: LICENSE, to: .}
  - selector:
      matchLabels: {os: linux, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_linux_arm64.tar.gz" .TagName }}
    bin: kubectl-drydock_diff
    files:
    - {from: kubectl-drydock_diff, to: .}
    - {from: kubectl-drydock_render, to: .}
    - {from: LICENSE, to: .}
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_darwin_amd64.tar.gz" .TagName }}
    bin: kubectl-drydock_diff
    files:
    - {from: kubectl-drydock_diff, to: .}
    - {from: kubectl-drydock_render, to: .}
    - {from: LICENSE, to: .}
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_darwin_arm64.tar.gz" .TagName }}
    bin: kubectl-drydock_diff
    files:
    - {from: kubectl-drydock_diff, to: .}
    - {from: kubectl-drydock_render, to: .}
    - {from: LICENSE, to: .}
  - selector:
      matchLabels: {os: windows, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_windows_amd64.zip" .TagName }}
    bin: kubectl-drydock_diff.exe
    files:
    - {from: kubectl-drydock_diff.exe, to: .}
    - {from: kubectl-drydock_render.exe, to: .}
    - {from: LICENSE, to: .}
  - selector:
      matchLabels: {os: windows, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectl-drydock/drydock/releases/download/{{ .TagName }}/drydock_{{ .TagName }}_windows_arm64.zip" .TagName }}
    bin: kubectl-drydock_diff.exe
    files:
    - {from: kubectl-drydock_diff.exe, to: .}
    - {from: kubectl-drydock_render.exe, to: .}
    - {from: LICENSE, to: .}
