package mask

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Failure masks the secrets of a render's input files in its error message, because
// libraries and templates quote invalid input. The files may be malformed.
func Failure(message string, files iter.Seq[[]byte]) string {
	const maxScannedLength = 512 << 10
	var secrets []string
	for file := range files {
		if len(file) <= maxScannedLength && !bytes.Contains(file, []byte("openAPIV3Schema")) {
			secrets = append(secrets, findSecretsInFile(string(manifest.DecodeText(file)))...)
		}
	}
	m := masker{knownSecrets: buildMatcher(secrets, nil)}
	return m.maskMessage(message)
}

var (
	// parserQuotePattern matches where a YAML parser repeats a value that it read as an alias, a tagged value or a key.
	parserQuotePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("unknown anchor '([^']+)'|cannot (?:decode|unmarshal) !!\\w+ `([^`]+)`|invalid map key: [^\"\n]*\"([^\"]+)\"")
	})
	quotedStringPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|` + "`\n[^`]*`") })
)

// maskMessage is maskText for an error. It also masks quoted documents, and the values that a parser quotes unless they are names.
func (m *masker) maskMessage(text string) string {
	text = m.maskText(m.maskQuotedDocuments(text))
	if !strings.Contains(text, "yaml: ") {
		return text
	}
	var spans []span
	for _, match := range parserQuotePattern().FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if s := (span{group[0], group[1]}); s.start >= 0 && !isName(s.slice(text)) && !isMask(s.slice(text)) {
				spans = append(spans, s)
			}
		}
	}
	return m.replaceSpans(text, spans)
}

// maskQuotedDocuments masks each quoted patch or multi-line file that may contain a secret.
func (m *masker) maskQuotedDocuments(text string) string {
	if !strings.Contains(text, `\n`) && !strings.Contains(text, "patch: ") && !strings.Contains(text, "`\n") {
		return text
	}
	var spans []span
	for _, match := range quotedStringPattern().FindAllStringIndex(text, -1) {
		body := span{match[0] + 1, match[1] - 1}
		isDocument := strings.HasSuffix(text[:match[0]], "patch: ") || strings.Contains(body.slice(text), `\n`) || text[match[0]] == '`'
		if isDocument && (mayPatchSecret(body.slice(text)) || mayContainSecret([]byte(body.slice(text)))) {
			spans = append(spans, body)
		}
	}
	return m.replaceSpans(text, spans)
}

// mayPatchSecret reports whether text refers to the data of a Secret.
func mayPatchSecret(text string) bool {
	return strings.Contains(text, "stringData") || strings.Contains(text, "/data") || strings.Contains(text, "Secret") || strings.Contains(text, "secretGenerator")
}

// findSecretsInFile returns the values in text that have a sensitive name or shape, or are in a Secret or a patch of one.
func findSecretsInFile(text string) []string {
	blocks := findDataBlocks(text)
	var shapes masker
	shapes.maskShapes(text)
	secrets := shapes.foundSecrets
	for a := range scanAssignments(text) {
		inSecret := blocks.advanceTo(a.key.start) || strings.HasPrefix(a.name, "/data")
		if !inSecret && classifyName(a.name) == notSecret {
			continue
		}
		value := a.findValue(text).slice(text)
		if value == "" {
			// The value should have been quoted, so it is the rest of the line.
			const maxLength = 1024
			value = strings.TrimSpace(text[a.valueStart:min(a.line.end, a.valueStart+maxLength)])
		}
		if inSecret && !isPlaceholder(value) || isSecretValue(a.name, value) {
			// A parser that reads a value as an alias or a collection quotes it without the punctuation.
			secrets = append(secrets, value, strings.Trim(value, "*&!{}[] "))
		}
	}
	return secrets
}
