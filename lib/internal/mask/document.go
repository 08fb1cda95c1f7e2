package mask

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// maxParseDepth limits the nesting of YAML in strings. It permits Helm values that contain an Application with Helm values.
const maxParseDepth = 4

// cleanDocuments memoises isCleanDocument, since a fleet repeats its Helm values and configuration files.
var cleanDocuments = memo.Budgeted[[sha256.Size]byte, bool]{Budget: 1 << 16}

// isCleanDocument reports whether no name or shape marks a secret in text.
func isCleanDocument(text string) bool {
	clean, _ := cleanDocuments.Do(sha256.Sum256([]byte(text)), func() (bool, int, error) {
		probe := masker{byName: true}
		probe.maskYAML(text)
		return !probe.isChanged, 1, nil
	})
	return clean
}

// maskDocument masks the string value of name, which may be a configuration file, Helm values or a patch.
func (m *masker) maskDocument(name, text string) string {
	const minMemoisedLength = 128
	switch {
	case !strings.Contains(text, ":"):
		return m.maskText(text)
	case len(m.flows) > 0 && m.inInlineValues && documentFields[name]:
	case m.depth == 0 && len(text) >= minMemoisedLength && isCleanDocument(text):
		return m.maskKnownSecrets(text)
	}
	return m.maskYAML(text)
}

// maskYAML masks text and preserves its layout, then parses it to find secrets that the
// scan missed. If a secret cannot be located in text, the whole string is masked.
func (m *masker) maskYAML(text string) string {
	masked := m.maskText(text)
	remaining, parsed := m.findParsedSecrets(masked)
	if !parsed && masked != text {
		// Masking may have made the text invalid YAML, in which case parsing it can miss secrets.
		if remaining, parsed = m.findParsedSecrets(text); parsed {
			m.foundSecrets = append(m.foundSecrets, remaining...)
			return computeMask(m.salt, text)
		}
	}
	if len(remaining) == 0 {
		return masked
	}
	m.foundSecrets, m.isChanged = append(m.foundSecrets, remaining...), true
	masked = m.replaceSpans(masked, findScalars(masked, remaining))
	if remaining, parsed = m.findParsedSecrets(masked); len(remaining) > 0 || !parsed {
		return computeMask(m.salt, text)
	}
	return masked
}

// findParsedSecrets parses text as YAML, and returns the unmasked secrets in it.
func (m *masker) findParsedSecrets(text string) (secrets []string, parsed bool) {
	followsFlows := len(m.flows) > 0 && m.inInlineValues
	// Names such as "key" are common in dashboards and rule files, so they do not trigger parsing of a large document.
	const largeDocumentLength = 4 << 10
	minLevel := secretIfRandom
	if len(text) > largeDocumentLength {
		minLevel = secretUnlessName
	}
	if m.depth == maxParseDepth || !followsFlows && !containsSensitiveName(text, minLevel, false) {
		return nil, true
	}
	probe := masker{byName: true, depth: m.depth + 1, flows: m.flows, inInlineValues: m.inInlineValues}
	parsed = parseCollections(text, func(content any) { probe.maskValue("", content) })
	return slices.DeleteFunc(probe.foundSecrets, func(value string) bool {
		return !slices.ContainsFunc(strings.Fields(value), func(word string) bool { return !isMask(word) })
	}), parsed
}

// parseCollections calls visit for each YAML document of text that is not a bare string, and reports whether all parsed.
func parseCollections(text string, visit func(content any)) bool {
	parsed := true
	for _, document := range manifest.Documents([]byte(text)) {
		content, err := manifest.ParseValue(document)
		parsed = parsed && err == nil
		if _, isString := content.(string); !isString {
			visit(content)
		}
	}
	return parsed
}

// findScalars returns where a line of one of values is a whole scalar in YAML text, and not a key.
func findScalars(text string, values []string) []span {
	isScalarCharacter := func(r rune) bool { return !strings.ContainsRune(" \t\r\n\"',[]{}\\", r) }
	var longLines *matcher
	shortLines := map[string]bool{}
	for _, value := range values {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			longLines, shortLines[line] = longLines.add(line, pattern{}), len(line) < minPatternLength
		}
	}
	var spans []span
	addScalar := func(s span) {
		delimited := (s.start == 0 || !isScalarCharacter(rune(text[s.start-1]))) && (s.end == len(text) || !isScalarCharacter(rune(text[s.end])))
		if delimited && !strings.HasPrefix(text[s.end:], `":`) {
			spans = append(spans, s)
		}
	}
	for match := range longLines.findInText(text) {
		addScalar(match)
	}
	for start := 0; start < len(text); {
		end := skipClass(text, start, isScalarCharacter)
		if end > start && shortLines[text[start:end]] {
			addScalar(span{start, end})
		}
		start = end + 1
	}
	return spans
}
