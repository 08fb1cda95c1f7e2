# Run by `make dist`, which sets VERSION and may rewrite the line of targets. It only
# builds: .github/workflows/release.yaml publishes what it leaves in dist/.
version: 2
project_name: drydock

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

builds:
  - &plugin
    id: render
    main: ./cmd/kubectl-drydock_render
    binary: kubectl-drydock_render
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ['-s -w -X github.com/kubectl-drydock/drydock/lib/cli.version=v{{ .Version }}']
    mod_timestamp: '{{ .CommitTimestamp }}'
  - {<<: *plugin, id: diff, main: ./cmd/kubectl-drydock_diff, binary: kubectl-drydock_diff}
  - {<<: *plugin, id: images, main: ./cmd/kubectl-drydock_images, binary: kubectl-drydock_images}
  - {<<: *plugin, id: diag, main: ./cmd/kubectl-drydock_diag, binary: kubectl-drydock_diag}

# One archive for each platform holds all four. A Krew manifest takes its own files from it.
archives:
  - name_template: 'drydock_v{{ .Version }}_{{ .Os }}_{{ .Arch }}'
    formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [LICENSE]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
