package mask

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// embedsSecretYAML reports whether a string of m may be the YAML of a Secret, as in a ConfigMap of manifests.
func embedsSecretYAML(m manifest.Manifest) bool {
	return !m.IsCRD() && bytes.Contains(m.JSON, []byte("kind: Secret")) && !isDeferred(m)
}

// maskEmbeddedYAML masks the data of the Secrets in YAML text.
func (c *secretContent) maskEmbeddedYAML(salt, text string) string {
	blocks := findDataBlocks(text)
	if len(blocks) == 0 {
		return text
	}
	var spans []span
	for a := range scanAssignments(text) {
		if !blocks.advanceTo(a.key.start) || len(spans) > 0 && a.key.start < spans[len(spans)-1].end {
			continue
		}
		position := a.findValue(text)
		if value := position.slice(text); value != "" && !isMask(value) && !isPlaceholder(value) {
			spans, c.values = append(spans, position), append(c.values, value)
			c.secrets = append(c.secrets, extractSecrets(a.name, value)...)
		}
	}
	m := masker{salt: salt}
	return m.replaceSpans(text, spans)
}

var (
	secretKindPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`kind"?: *["']?Secret\b`) })
	dataFieldPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:stringData|data)"?:`) })
)

// dataBlocks are the spans of a text that may be the data of Secrets, in order.
type dataBlocks []span

// advanceTo drops the blocks that end before offset, and reports whether the next one contains it.
func (b *dataBlocks) advanceTo(offset int) bool {
	for len(*b) > 0 && (*b)[0].end <= offset {
		*b = (*b)[1:]
	}
	return len(*b) > 0 && (*b)[0].start <= offset
}

// findDataBlocks uses indentation and no parser, since text may be a malformed or indented patch.
func findDataBlocks(text string) (blocks dataBlocks) {
	offset := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if strings.Contains(document, "Secret") && secretKindPattern().MatchString(document) {
			for _, field := range dataFieldPattern().FindAllStringIndex(document, -1) {
				if len(blocks) > 0 && offset+field[0] < blocks[len(blocks)-1].end {
					continue
				}
				line, _, _ := strings.Cut(document[field[1]:], "\n")
				indent := field[0] - strings.LastIndexByte(document[:field[0]], '\n') - 1
				blocks = append(blocks, span{offset + field[1], offset + findBlock(document, field[1]+len(line), indent).end})
			}
		}
		offset += len(document)
	}
	return blocks
}
