package mask

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

const (
	// A pattern shorter than minPatternLength would match by chance.
	minPatternLength = 6
	// A pattern shorter than minInfixLength matches only as a whole word.
	minInfixLength = 8
	// minLineLength selects the lines of a multi-line secret that are also matched individually.
	minLineLength = 20
)

// prefixIndex finds candidate matches of any number of patterns in one pass. It
// maps a hash of a pattern's first minPatternLength bytes to the patterns' lengths.
type prefixIndex struct {
	present [1 << 16 / 64]uint64
	lengths map[uint16][]int
}

func hashPrefix[Text string | []byte](text Text) uint16 {
	var window uint64
	for i := range minPatternLength {
		window = window<<8 | uint64(text[i])
	}
	return hashWindow(window)
}

func hashWindow(window uint64) uint16 {
	return uint16(window << (64 - 8*minPatternLength) >> (64 - 8*minPatternLength) * 0x9e3779b97f4a7c15 >> 48)
}

func (index *prefixIndex) add(hash uint16, length int) {
	if index.lengths == nil {
		index.lengths = map[uint16][]int{}
	}
	if !slices.Contains(index.lengths[hash], length) {
		index.present[hash/64] |= 1 << (hash % 64)
		index.lengths[hash] = append(index.lengths[hash], length)
	}
}

// findCandidates yields, in order of start offset, the spans of text that may equal a pattern of index.
func findCandidates[Text string | []byte](index *prefixIndex, text Text) iter.Seq[span] {
	return func(yield func(span) bool) {
		var window uint64
		for i := range len(text) {
			window = window<<8 | uint64(text[i])
			hash, start := hashWindow(window), i+1-minPatternLength
			if index.present[hash/64]>>(hash%64)&1 == 0 || start < 0 {
				continue
			}
			for _, length := range index.lengths[hash] {
				if start+length <= len(text) && !yield(span{start, start + length}) {
					return
				}
			}
		}
	}
}

// A pattern describes one encoding of a secret.
type pattern struct {
	secret string
	// inBase64 marks a fragment of longer base64, all of which is masked.
	inBase64 bool
}

// A matcher finds known secrets in text and in JSON. The nil matcher finds nothing.
type matcher struct {
	index prefixIndex
	// patterns is keyed by the encoded text, and jsonPatterns by that text as a JSON string contains it.
	patterns, jsonPatterns map[string]pattern
}

// add returns the matcher with one more pattern, and allocates it if it is nil.
func (m *matcher) add(text string, p pattern) *matcher {
	if len(text) < minPatternLength || !utf8.ValidString(text) {
		return m
	}
	if m == nil {
		m = &matcher{patterns: map[string]pattern{}, jsonPatterns: map[string]pattern{}}
	}
	if existing, found := m.patterns[text]; !found || p.inBase64 && !existing.inBase64 {
		escaped := escapeJSON(text)
		m.patterns[text], m.jsonPatterns[escaped] = p, p
		m.index.add(hashPrefix(text), len(text))
		m.index.add(hashPrefix(escaped), len(escaped))
	}
	return m
}

// buildMatcher returns a matcher for the encodings of secrets. A common word, or
// part of the name of one of manifests, is matched only in base64.
func buildMatcher(secrets []string, manifests []manifest.Manifest) *matcher {
	var m *matcher
	inObjectName := findInObjectNames(secrets, manifests)
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		text := strings.TrimSpace(secret)
		if isCommonWord(text) || inObjectName[text] {
			if len(secret) >= minPatternLength && text != "" {
				m = m.add(base64.StdEncoding.EncodeToString([]byte(secret)), pattern{secret: secret})
			}
			continue
		}
		for _, encoded := range []string{text, escapeJSON(text), strings.Trim(encodeJSON(text), `"`), strings.ReplaceAll(text, "'", "''"), url.QueryEscape(text), url.PathEscape(text)} {
			m = m.add(encoded, pattern{secret: secret})
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= minLineLength && !strings.HasPrefix(line, "-----") && !isName(line) {
				m = m.add(line, pattern{secret: secret})
			}
		}
		// Inside longer base64, a value has one of three encodings, by its offset.
		for skip := range 3 {
			if length := (len(text) - skip) / 3 * 3; length >= minPatternLength {
				m = m.add(base64.StdEncoding.EncodeToString([]byte(text[skip:skip+length])), pattern{secret, true})
			}
		}
	}
	return m
}

// findInObjectNames returns the name-like secrets that occur in the name or namespace of one of manifests.
func findInObjectNames(secrets []string, manifests []manifest.Manifest) map[string]bool {
	var names *matcher
	for _, secret := range secrets {
		if text := strings.TrimSpace(secret); isName(text) {
			names = names.add(text, pattern{secret: text})
		}
	}
	found := map[string]bool{}
	for _, m := range manifests {
		for _, p := range names.findInText(m.Name + " " + m.Namespace) {
			found[p.secret] = true
		}
	}
	return found
}

// escapeJSON returns text as a JSON string contains it.
func escapeJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted[1 : len(quoted)-1])
}

// findInText yields every occurrence of a pattern, in order of start offset.
func (m *matcher) findInText(text string) iter.Seq2[span, pattern] {
	return func(yield func(span, pattern) bool) {
		if m == nil {
			return
		}
		for candidate := range findCandidates(&m.index, text) {
			if p, found := m.patterns[candidate.slice(text)]; found && !yield(candidate, p) {
				return
			}
		}
	}
}

// findInJSON returns the secrets that occur in json, sorted.
func (m *matcher) findInJSON(json []byte) []string {
	if m == nil {
		return nil
	}
	secrets := map[string]bool{}
	for candidate := range findCandidates(&m.index, json) {
		if p, found := m.jsonPatterns[string(json[candidate.start:candidate.end])]; found {
			secrets[p.secret] = true
		}
	}
	return slices.Sorted(maps.Keys(secrets))
}

// maskKnownSecrets masks the matches of m.known in text.
func (m *masker) maskKnownSecrets(text string) string {
	var spans []span
	base64End := 0
	for match, p := range m.knownSecrets.findInText(text) {
		switch {
		case p.inBase64 && match.start < base64End:
			continue
		case p.inBase64:
			match.start, match.end = expandRange(text, match.start, match.end, isBase64Character)
			match.end = skipClass(text, match.end, func(r rune) bool { return r == '=' })
			base64End = match.end
		case match.end-match.start < minInfixLength && !isWholeWord(text, match):
			continue
		}
		spans = append(spans, match)
	}
	return m.replaceSpans(text, spans)
}

func isWholeWord(text string, s span) bool {
	return (s.start == 0 || !isAlphanumeric(rune(text[s.start-1]))) && (s.end == len(text) || !isAlphanumeric(rune(text[s.end])))
}

type span struct{ start, end int }

func (s span) slice(text string) string { return text[s.start:s.end] }

// replaceSpans masks spans of text. Overlapping spans become one mask.
func (m *masker) replaceSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	m.isChanged = true
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	written := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].start < s.end; i++ {
			s.end = max(s.end, spans[i].end)
		}
		out.WriteString(text[written:s.start])
		out.WriteString(computeMask(m.salt, s.slice(text)))
		written = s.end
	}
	return out.String() + text[written:]
}
