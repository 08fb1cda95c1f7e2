package directory

import (
	"bytes"
	"fmt"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// DescribeSkip says why a YAML or JSON file of a directory source yields no manifest, or returns "" if it yields one.
// It never quotes the file, which may contain a secret.
func DescribeSkip(file input.File) string {
	content, _ := file.Read() // The render reports an unreadable file.
	text := manifest.DecodeText(content)
	if bytes.Contains(text, []byte(skipMarker)) {
		return "it has the marker " + skipMarker
	}
	reason := ""
	for object, parseErr := range new(manifest.Parser).Objects(text) {
		switch {
		case parseErr != nil:
			return fmt.Sprintf("line %d does not parse as a manifest", parseErr.Line)
		case object.APIVersion != "" && object.Kind != "":
			return ""
		}
		reason = "it has no document with an apiVersion and a kind"
	}
	return reason
}
