package hunk

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// decodeBinary returns the bytes of a string that is not text.
func (p *printer) decodeBinary(n *object.Node) ([]byte, bool) {
	if p.inBinaryData {
		if content, err := base64.StdEncoding.DecodeString(n.Text); err == nil {
			return content, true
		}
	}
	if strings.IndexByte(n.Text, 0) >= 0 && object.HideDigests(n.Text, "") == n.Text {
		return []byte(n.Text), true
	}
	return nil, false
}

// isBlock reports whether a value is a string to be shown line by line.
func (p *printer) isBlock(n *object.Node) bool {
	if n.Kind != object.String || !strings.Contains(n.Text, "\n") {
		return false
	}
	_, binary := p.decodeBinary(n)
	return !binary
}

func getBlockHeader(text string) string {
	if strings.HasSuffix(text, "\n") {
		return "|"
	}
	return "|-"
}

func splitBlockLines(text string) []string {
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// formatInline formats a scalar or an empty container on one line.
func (p *printer) formatInline(n *object.Node) string {
	switch n.Kind {
	case object.Map:
		return "{}"
	case object.List:
		return "[]"
	case object.Literal:
		return n.Text
	}
	if content, binary := p.decodeBinary(n); binary {
		sum := sha256.Sum256(content)
		return fmt.Sprintf("(binary, %d bytes, sha256:%x)", len(content), sum[:8])
	}
	return formatScalar(n.Text)
}

// formatScalar quotes a string that YAML would read as something else, so that "1" and 1 look different.
func formatScalar(text string) string {
	if text == "" || isAmbiguous(text) || strings.ContainsRune(" !\"#%&'*,>?@[]`{|}", rune(text[0])) ||
		strings.HasPrefix(text, "- ") || strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":") ||
		strings.Contains(text, ": ") || strings.Contains(text, " #") || strings.ContainsFunc(text, isNonPrintable) {
		return strconv.Quote(text)
	}
	return text
}

func isNonPrintable(r rune) bool { return r < ' ' || r > '~' && !strconv.IsPrint(r) }

func isAmbiguous(text string) bool {
	if first := text[0]; first >= '0' && first <= '9' || first == '-' || first == '+' || first == '.' {
		_, floatErr := strconv.ParseFloat(text, 64)
		_, integerErr := strconv.ParseInt(text, 0, 64)
		return floatErr == nil || integerErr == nil || text == "-"
	}
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "true", "false", "null", "~", "yes", "no", "on", "off", "y", "n":
		return true
	}
	return false
}

// elideCommonText shortens the common prefix and suffix of two very long lines, so that their difference is visible.
func elideCommonText(a, b string) (string, string) {
	const longLength, contextLength = 1000, 80
	shorter := min(len(a), len(b))
	if shorter < longLength {
		return a, b
	}
	prefix, suffix := 0, 0
	for prefix < shorter && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	cut := func(text string, from, to int) string {
		if to-from < contextLength {
			return text
		}
		for !utf8.RuneStart(text[from]) {
			from--
		}
		for to < len(text) && !utf8.RuneStart(text[to]) {
			to++
		}
		return fmt.Sprintf("%s…(%d equal bytes)…%s", text[:from], to-from, text[to:])
	}
	shorten := func(text string) string {
		return cut(cut(text, len(text)-suffix+contextLength, len(text)), contextLength, prefix-contextLength)
	}
	return shorten(a), shorten(b)
}
