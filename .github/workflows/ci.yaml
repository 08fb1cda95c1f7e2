name: ci
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: .ci/run

      - name: Change the example
        run: cp -R testdata/example/after/. testdata/example/before
      - id: drydock
        uses: ./
        with: {version: source, path: testdata/example/before, base: HEAD, comment: false}
      - run: test "$CHANGED" = true
        env:
          CHANGED: ${{ steps.drydock.outputs.changed }}
