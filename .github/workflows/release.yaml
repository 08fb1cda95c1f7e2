name: release
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']
permissions:
  contents: read

jobs:
  archives:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod, cache: false}
      - name: Take the notes from the changelog
        run: |
          awk -v tag="$GITHUB_REF_NAME" '/^## / { wanted = $2 == tag; next } wanted' CHANGELOG.md >"$RUNNER_TEMP/notes.md"
          test -s "$RUNNER_TEMP/notes.md" || { echo "CHANGELOG.md has no section $GITHUB_REF_NAME"; exit 1; }
      - run: .ci/run
      - run: make cross VERSION="$GITHUB_REF_NAME"
      - run: >-
          gh release create "$GITHUB_REF_NAME" --verify-tag --prerelease="$PRERELEASE" --notes-file "$RUNNER_TEMP/notes.md"
          dist/*.tar.gz dist/*.zip dist/checksums.txt dist/plugins/*.yaml
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}

  custom-index:
    needs: archives
    if: vars.KREW_INDEX != '' && !contains(github.ref_name, '-')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.KREW_INDEX }}
          token: ${{ secrets.KREW_INDEX_TOKEN }}
      - run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.yaml' --dir plugins --clobber
          git add plugins
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "Release drydock $GITHUB_REF_NAME"
          git push
        env:
          GH_TOKEN: ${{ github.token }}

  default-index:
    needs: archives
    if: vars.KREW_RELEASE_BOT == 'true' && !contains(github.ref_name, '-')
    runs-on: ubuntu-latest
    strategy:
      matrix:
        plugin: [drydock-render, drydock-diff, drydock-images, drydock-diag]
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod, cache: false}
      - run: go run ./internal/krewindex -template "$PLUGIN" >.krew.yaml
        env:
          PLUGIN: ${{ matrix.plugin }}
      - uses: rajatjindal/krew-release-bot@v0.0.47

  image:
    needs: archives
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx create --use
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME
          build=(docker buildx build --push --platform 'linux/amd64,linux/arm64' --build-arg "VERSION=$GITHUB_REF_NAME")
          "${build[@]}" --tag "$image" .
          "${build[@]}" --tag "$image-shell" --target shell .
        env:
          TOKEN: ${{ github.token }}
