#!/usr/bin/env bash
# Writes the job summary and the pull request's comment, then fails the job if the report says so.
# shellcheck source=action/workflow.sh
. "$GITHUB_ACTION_PATH/action/workflow.sh"

readonly marker="<!-- drydock:$INPUT_NAME -->" body=$REPORTS/comment.md reply=$REPORTS/reply.json
readonly issues=repos/$GITHUB_REPOSITORY/issues page_size=100

# api METHOD PATH [CURL_FLAG...] sets status, and fails unless it is 2xx. The token stays off the command line.
api() {
	status=$(curl --silent --show-error --max-time 60 --request "$1" --output "$reply" --write-out '%{http_code}' \
		--header @- --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
		"${@:3}" "$GITHUB_API_URL/$2" <<<"Authorization: Bearer $INPUT_TOKEN") || status='no reply'
	[[ $status == 2* ]]
}

# find_comment sets id. Anyone can post the marker, so the author must match too.
find_comment() {
	local login='' page=1
	# A workflow's or an app's token has no user.
	if api GET user --retry 3; then login=$(jq -r .login "$reply"); fi
	while api GET "$issues/$number/comments?per_page=$page_size&page=$page" --retry 3; do
		id=$(jq -r --arg marker "$marker" --arg login "$login" '
			map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end)
				| select(.body // "" | startswith($marker)))[0].id // empty' "$reply")
		[[ -z $id && $(jq length "$reply") == "$page_size" ]] || return 0
		page=$((page + 1))
	done
	return 1
}

write_comment() {
	jq -Rs '{body: .}' "$body" >"$body.json" && find_comment || return
	if [[ $id ]]; then
		api PATCH "$issues/comments/$id" --data-binary "@$body.json" --retry 3
	else
		# A retry could post twice.
		api POST "$issues/$number/comments" --data-binary "@$body.json"
	fi
}

{
	echo "$marker"
	[[ -z $FAILURE ]] || printf '\n> [!CAUTION]\n> %s\n\n' "$FAILURE"
	cat "$REPORTS/diff.md"
	printf '\n%s[Log](%s)\n' "${ARTIFACT_URL:+[Full report]($ARTIFACT_URL) · }" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
} >"$body"
cat "$body" >>"$GITHUB_STEP_SUMMARY"

number=$(jq -r '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
if [[ $INPUT_COMMENT == true && $number ]] && ! write_comment; then
	# GitHub also returns 403 when the rate limit is exceeded.
	if [[ $status != 403 ]] || grep -qi 'rate limit' "$reply"; then
		fail "The comment could not be written (HTTP status: $status), so it may be out of date. $FAILURE"
	fi
	annotate notice "The report is in the job summary. A comment needs \"pull-requests: write\", which a fork's token never has."
fi
[[ -z $FAILURE ]] || fail "$FAILURE"
