package document

import (
	"bytes"
	"regexp"
	"sync"
)

var (
	maskPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`masked:[0-9a-f]{16}`) })
	// fakeMarkers occur in the values of Helm's replaced random and certificate functions, plain or in base64.
	fakeMarkers = []string{"fake", "FAKEFAKE", "ZmFrZ", "00000000-0000-4000-8000-", "RkFLRUZB", "ZBS0VGQU", "GQUtFRkF"}
)

// FormatNotice returns the YAML comment line for a manifest that contains a mask or a fake value, or "".
// callsFakes says whether the manifest's Application called a function that returns fake values.
func FormatNotice(manifest []byte, callsFakes bool) string {
	if maskPattern().Match(manifest) {
		return "# Contains masked values: do not apply. --show-secrets writes the real ones.\n"
	}
	for _, marker := range fakeMarkers {
		if callsFakes && bytes.Contains(manifest, []byte(marker)) {
			return "# Contains fake random values: do not apply. --show-secrets writes real ones.\n"
		}
	}
	return ""
}
