package object

import (
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// A masked value is the prefix and a digest in hexadecimal.
const (
	maskPrefix   = "masked:"
	digestLength = 16
)

// SanitizeLine prepares text for one line of a report: it escapes control characters and removes the digests of masked values.
func SanitizeLine(text string) string { return Escape(HideDigests(text, "")) }

// Escape escapes line feeds and terminal control characters in text. Tabs are preserved.
func Escape(text string) string { return strings.ReplaceAll(terminal.EscapeText(text), "\n", `\n`) }

// HideDigests replaces each masked value in text with a placeholder. If previousText is not empty, a value that
// it does not contain is marked as changed.
func HideDigests(text, previousText string) string {
	if !strings.Contains(text, maskPrefix) {
		return text
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, maskPrefix)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		text = rest[min(len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef")), digestLength):]
		switch digest := rest[:len(rest)-len(text)]; {
		case len(digest) < digestLength:
			out.WriteString(maskPrefix + digest)
		case previousText != "" && !strings.Contains(previousText, maskPrefix+digest):
			out.WriteString("(masked, changed)")
		default:
			out.WriteString("(masked)")
		}
	}
}

// ReplaceWord replaces each whole-word occurrence of name in text with a NUL byte.
func ReplaceWord(text, name string) string {
	if name == "" || !strings.Contains(text, name) {
		return text
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	var out strings.Builder
	for consumed := 0; ; {
		index := strings.Index(text[consumed:], name)
		if index < 0 {
			return out.String() + text[consumed:]
		}
		start, end := consumed+index, consumed+index+len(name)
		if inWord(start-1) || inWord(end) {
			out.WriteString(text[consumed:end])
		} else {
			out.WriteString(text[consumed:start])
			out.WriteByte(0)
		}
		consumed = end
	}
}
