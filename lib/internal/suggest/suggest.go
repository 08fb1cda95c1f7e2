// Package suggest finds the closest known name for a misspelled one.
package suggest

import (
	"iter"
	"strings"

	"github.com/xrash/smetrics"
)

// FormatHint returns " (did you mean NAME?)" for the known name with the smallest edit distance to word, or "" if none is close.
func FormatHint(word string, known iter.Seq[string]) string {
	const maxDistance = 3
	nearest, minDistance := "", min(1+len(word)/5, maxDistance)
	for name := range known {
		if name == word || max(len(name)-len(word), len(word)-len(name)) > maxDistance {
			continue
		}
		distance := smetrics.WagnerFischer(strings.ToLower(word), strings.ToLower(name), 1, 1, 1)
		if distance < minDistance || distance == minDistance && (nearest == "" || name < nearest) {
			nearest, minDistance = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return " (did you mean " + nearest + "?)"
}
