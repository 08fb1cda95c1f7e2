configMapGenerator:
  - {name: native, literals: [engine=native-kustomize]}
