#!/bin/sh
# Usage: write-streams.sh BIN_DIRECTORY
# Writes the streams in this directory with the renderer in BIN_DIRECTORY, which must be built from commit a52cc36.
# e2e/testdata/released-formats.txtar reads them. Never rewrite them with a later build.
set -eu
renderer=$1/kubectl-drydock_render
output=$(cd "$(dirname "$0")" && pwd)
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
cp -R "$output/repository" "$temporary"
cd "$temporary/repository"
git init -q -b main
git remote add origin https://git.example.com/org/fleet.git
git add -A
git -c user.name=Test -c user.email=test@example.com commit -q -m Change

# The environment "failing" causes exit code 2.
render() {
	"$renderer" --offline --cache-dir "$temporary/cache" --enable-plugins --plugin-policy-ref HEAD "$@" || [ $? = 2 ]
}
render --check all >"$output/plain.jsonl"
render --check all --shard 1/2 >"$output/shard-1.jsonl"
render --check all --shard 2/2 >"$output/shard-2.jsonl"

sed -e 's/web:1.0.0/web:2.0.0/; s/replicas: 2/replicas: 0/; s/password-1/password-2/; s/build-1/build-2/' \
	"$output/repository/web/manifests.yaml" >web/manifests.yaml
render --ref-orig main >"$output/paired.jsonl"
