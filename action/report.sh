#!/usr/bin/env bash
# Renders both sides once, and makes the reports and annotations from that stream.
# What should fail the job goes into the output "failure", so that it is published first.
# shellcheck source=action/workflow.sh
. "$GITHUB_ACTION_PATH/action/workflow.sh"

reports=$(mktemp -d "$RUNNER_TEMP/drydock.XXXXXX")
stream=$reports/fleet.jsonl
output reports "$reports"

# split INPUT TEXT sets words. xargs honours quotes, and expands nothing.
split() {
	xargs printf '%s\0' <<<"$2" >"$reports/words" || fail "$1 has an unmatched quote"
	words=()
	while IFS= read -r -d '' word; do
		[[ -z $word ]] || words+=("$word")
	done <"$reports/words"
	rm "$reports/words"
}
split args "$INPUT_ARGS"
shared=("${words[@]}")
split diff-args "$INPUT_DIFF_ARGS"
diff=(kubectl-drydock_diff "$stream" "${shared[@]}" "${words[@]}" --exit-code=false ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"})

render=(kubectl-drydock_render --paired --output=json "--path=$INPUT_PATH" ${INPUT_BASE:+"--ref-orig=$INPUT_BASE"})
# A change to a project or a CRD can invalidate an unchanged Application.
[[ $INPUT_CHECKS == none ]] || render+=("--check=$INPUT_CHECKS" --changed-only=false)
# A shallow checkout does not contain the baseline.
[[ -z $INPUT_TOKEN ]] || render+=("--token=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY=INPUT_TOKEN")

# Errors quote the repository, whose text the runner must not parse as commands. One output keeps the order.
exec 2>&1
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
compared=0 diagnosed=0
if "${render[@]}" "${shared[@]}" >"$stream"; then
	"${diff[@]}" --output=markdown >"$reports/diff.md" || compared=$?
	kubectl-drydock_diag "$stream" "${shared[@]}" --output=github >"$reports/annotations" || diagnosed=$?
else
	compared=2
fi
echo "::$resume::"
[[ ! -s $reports/annotations ]] || cat "$reports/annotations"

if [[ -s $reports/diff.md ]]; then
	for format in html json; do
		"${diff[@]}" --output=$format >"$reports/diff.$format" 2>/dev/null || (($? == compared))
	done
	output html true
	((compared > 1)) || output changed "$(jq '.applications | length > 0' "$reports/diff.json")"
else
	echo '### The change could not be compared' >"$reports/diff.md"
fi

if ((compared > 1 || diagnosed > 1)); then
	output failure 'The answer is incomplete: the log says why.'
elif ((compared == 1)); then
	output failure "The change fails on: $(jq -r '.failedGates | join(", ")' "$reports/diff.json")."
elif ((diagnosed == 1)); then
	output failure 'The change introduces errors: see the annotations.'
fi

# A fork's pull request can restore the cache, which contains the sources that were fetched with credentials.
credentials='(^| )--?(token|credentials|registry-config)[= ]'
if [[ -d $DRYDOCK_CACHE_DIR && ($INPUT_CACHE == true || ($INPUT_CACHE == auto && ! "${shared[*]}" =~ $credentials)) ]]; then
	output save true
fi
