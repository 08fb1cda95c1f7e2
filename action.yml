name: drydock
description: Show what a pull request changes in an Argo CD repository, with no cluster.
branding: {icon: anchor, color: blue}

inputs:
  version:
    description: A release such as v1.2.3, "latest", or "source" to build the action's own revision with Go. By default the action's tag, else the latest.
  sha256:
    description: The digest that the archive must have, besides the one in the release's checksums.
  releases:
    description: The URL of the releases, for a mirror.
    default: https://github.com/kubectl-drydock/drydock/releases
  install-only:
    description: Put the plugins on PATH, and stop.
    default: 'false'
  path:
    description: The directory to read.
    default: .
  base:
    description: The baseline's revision. By default it is inferred from the event.
  args:
    description: More of the flags that all four plugins take. Quotes group words, and nothing is expanded.
  diff-args:
    description: More flags for drydock-diff.
  checks:
    description: The checks to run, or "none" to render only the Applications that the change touches.
    default: all
  fail-on:
    description: The classes of risk that fail the job, with commas between.
  comment:
    description: Keep a comment on the pull request.
    default: 'true'
  name:
    description: Names the comment, the artifact and the cache. Each use in one pull request needs its own.
    default: drydock
  cache:
    description: Whether to keep the cache between runs. With "auto", it is not saved when args name credentials.
    default: auto
  token:
    description: The token that writes the comment and fetches the baseline.
    default: ${{ github.token }}

outputs:
  version:
    description: The version that was installed.
    value: ${{ steps.install.outputs.version }}
  changed:
    description: '"true" or "false", or empty if the result is incomplete.'
    value: ${{ steps.report.outputs.changed }}
  reports:
    description: The directory that contains fleet.jsonl, diff.md, diff.html and diff.json.
    value: ${{ steps.report.outputs.reports }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        ACTION_REF: ${{ github.action_ref }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASES: ${{ inputs.releases }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_NAME: ${{ inputs.name }}

    - if: steps.install.outputs.restore == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/drydock-cache
        key: ${{ steps.install.outputs.cache-key }}${{ github.sha }}
        restore-keys: ${{ steps.install.outputs.cache-key }}

    - id: report
      if: inputs.install-only == 'false'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/report.sh"
      env:
        DRYDOCK_CACHE_DIR: ${{ runner.temp }}/drydock-cache
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIFF_ARGS: ${{ inputs.diff-args }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_TOKEN: ${{ inputs.token }}

    - if: steps.report.outputs.save == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/drydock-cache
        key: ${{ steps.install.outputs.cache-key }}${{ github.sha }}

    - id: upload
      if: steps.report.outputs.html == 'true'
      uses: actions/upload-artifact@v6
      # A full artifact store must not leave the last commit's comment in place.
      continue-on-error: true
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.report.outputs.reports }}/diff.html
        overwrite: true

    - if: inputs.install-only == 'false'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/publish.sh"
      env:
        REPORTS: ${{ steps.report.outputs.reports }}
        FAILURE: ${{ steps.report.outputs.failure }}
        ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
