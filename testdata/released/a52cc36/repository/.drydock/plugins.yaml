plugins:
  kustomize-with-helm:
    engine: native-kustomize
    buildOptions: --enable-helm
  argocd-vault-plugin:
    engine: avp-compat
  concatenate:
    engine: exec
    init: {command: [cp, ../../shared/template.txt, input.txt], timeout: 30s}
    generate: {command: [cat, input.txt], timeout: 30s}
    postRenderers:
      - {command: [sed, s/STAGE/post-rendered/], timeout: 30s}
    copy: [shared]
    allow:
      hostEnv: [PATH]
      env: [TIER, FEATURE_*]
      parameters: [zones]
    limits: {stdoutBytes: 10000000, stderrBytes: 100000}
    showStderr: true
