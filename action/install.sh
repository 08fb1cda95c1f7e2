#!/usr/bin/env bash
# Checks the inputs that choose the action's steps, and puts the plugins on PATH.
# shellcheck source=action/workflow.sh
. "$GITHUB_ACTION_PATH/action/workflow.sh"

readonly tag='v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?'

# expect INPUT VALUE PATTERN WORDS
expect() { [[ $2 =~ ^($3)$ ]] || fail "$1 is \"$2\", and must be $4"; }

download() { curl --fail --silent --show-error --location --retry 3 --output "$work/$2" "$1/$2"; }

digest() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }

install_release() {
	local platform from=$INPUT_RELEASES/download/$version listed archive actual
	case $RUNNER_OS in
	Linux) platform=linux ;;
	macOS) platform=darwin ;;
	Windows) platform=windows ;;
	esac
	case $RUNNER_ARCH in
	X64) platform+=_amd64 ;;
	ARM64) platform+=_arm64 ;;
	esac
	[[ $version != latest ]] || from=$INPUT_RELEASES/latest/download
	download "$from" checksums.txt || fail "no release could be downloaded from $from; \"version: source\" builds the plugins instead"
	read -r listed archive < <(grep -E "^[0-9a-f]{64}  drydock_${tag}_$platform\.(tar\.gz|zip)$" "$work/checksums.txt") ||
		fail "the release has no archive for $RUNNER_OS on $RUNNER_ARCH"

	version=${archive#drydock_}
	version=${version%%_*}
	download "$INPUT_RELEASES/download/$version" "$archive" || fail "$archive could not be downloaded"
	read -r actual _ < <(digest <"$work/$archive")
	for expected in "$listed" "${INPUT_SHA256:-$listed}"; do
		[[ $actual == "$expected" ]] || fail "$archive has the digest $actual, not $expected"
	done
	mkdir "$work/bin"
	(cd "$work/bin" && if [[ $archive == *.zip ]]; then unzip -q "../$archive"; else tar -xzf "../$archive"; fi)
}

version=$INPUT_VERSION
[[ $version || ! $ACTION_REF =~ ^$tag$ ]] || version=$ACTION_REF
expect version "${version:=latest}" "$tag|latest|source" 'like v1.2.3, latest or source'
expect install-only "$INPUT_INSTALL_ONLY" 'true|false' 'true or false'
expect comment "$INPUT_COMMENT" 'true|false' 'true or false'
expect cache "$INPUT_CACHE" 'auto|true|false' 'auto, true or false'
expect name "$INPUT_NAME" '[0-9A-Za-z._-]+' 'letters, digits, dots, dashes and underscores'

work=$(mktemp -d "$RUNNER_TEMP/drydock.XXXXXX")
if [[ $version == source ]]; then
	make -C "$GITHUB_ACTION_PATH" install BINDIR="$work/bin" VERSION=
else
	install_release
fi
echo "$work/bin" >>"$GITHUB_PATH"
"$work/bin/kubectl-drydock_render" --version

output version "$version"
output cache-key "drydock/$INPUT_NAME/$RUNNER_OS/$version/"
[[ $INPUT_INSTALL_ONLY == true || $INPUT_CACHE == false ]] || output restore true
