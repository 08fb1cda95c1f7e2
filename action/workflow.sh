# shellcheck shell=bash
# Functions for runner outputs and annotations. The scripts are compatible with bash 3.2, which macOS has.
set -eo pipefail

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

# annotate LEVEL MESSAGE
annotate() {
	local message=${2//%/%25}
	echo "::$1 title=drydock::${message//[$'\r\n']/ }"
}

fail() {
	annotate error "$1"
	exit 1
}
