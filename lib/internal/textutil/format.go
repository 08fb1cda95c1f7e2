// Package textutil formats counts and lists for messages and reports.
package textutil

import (
	"strconv"
	"strings"
)

// FormatCount returns n followed by noun, pluralised: "1 error" or "2 errors".
func FormatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// JoinTruncated joins the first limit names and appends "and N more". If N would be 1, it joins all names.
func JoinTruncated(names []string, limit int) string {
	if len(names) <= limit+1 {
		limit = len(names)
	}
	return JoinWithRemainder(names[:limit], len(names))
}

// JoinWithRemainder joins names, the first elements of a list of length total, and appends "and N more" for the rest.
func JoinWithRemainder(names []string, total int) string {
	joined := strings.Join(names, ", ")
	if total == len(names) {
		return joined
	}
	return joined + " and " + strconv.Itoa(total-len(names)) + " more"
}
