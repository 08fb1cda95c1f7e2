package tree

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// identKeyword matches "$Id$" and its expanded forms.
var identKeyword = regexp.MustCompile(`\$Id(:[^$\n]*)?\$`)

// mayConvertOnCheckout reports whether the attribute word can make a checked-out file differ from its blob.
func mayConvertOnCheckout(word string) bool {
	return word == "eol=crlf" || word == "ident" || strings.HasPrefix(word, "working-tree-encoding=")
}

// convertsOnCheckout reports whether convertToCheckout can change a file with the attributes a.
func (a attributes) convertsOnCheckout() bool {
	return a["ident"] == attributeSet || a["eol"] == "crlf" || a.findEncoding() != nil
}

// convertToCheckout returns what Git on Linux, with its default configuration, checks out for the blob content.
func (a attributes) convertToCheckout(content []byte) []byte {
	if a["ident"] == attributeSet {
		content = expandIdent(content)
	}
	if mode := a.resolveTextMode(false); a["eol"] == "crlf" && (mode == alwaysText || mode == autoText && isText(content) && !bytes.Contains(content, []byte("\r"))) {
		content = bytes.ReplaceAll(convertToLF(content), []byte("\n"), []byte("\r\n"))
	}
	if charset := a.findEncoding(); charset != nil && len(content) > 0 {
		if encoded, err := charset.NewEncoder().Bytes(content); err == nil { // Git also writes the blob if it cannot be encoded.
			content = encoded
		}
	}
	return content
}

// convertToBlob returns what Git commits for content, apart from filters. hasCommittedCRLF
// reports whether the file's current blob is text with CRLF.
func (a attributes) convertToBlob(content []byte, autoCRLF bool, hasCommittedCRLF func() bool) ([]byte, error) {
	if charset := a.findEncoding(); charset != nil {
		var err error
		if content, err = charset.NewDecoder().Bytes(content); err != nil {
			return nil, fmt.Errorf("working-tree-encoding: %w", err)
		}
	}
	if mode := a.resolveTextMode(autoCRLF); mode == alwaysText || mode == autoText && isCRLFText(content) && !hasCommittedCRLF() {
		content = convertToLF(content)
	}
	if a["ident"] == attributeSet {
		content = identKeyword.ReplaceAllLiteral(content, []byte("$Id$"))
	}
	return content, nil
}

// findEncoding returns the working-tree-encoding, or nil if it is unspecified, UTF-8 or unknown.
func (a attributes) findEncoding() encoding.Encoding {
	name := strings.ToUpper(a["working-tree-encoding"])
	switch strings.ReplaceAll(name, "-", "") {
	case "", "UTF8":
		return nil
	case "UTF16", "UTF16LEBOM":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	charset, _ := ianaindex.IANA.Encoding(name)
	return charset
}

// expandIdent writes the blob ID of content into its keywords, except those that another version control system expanded.
func expandIdent(content []byte) []byte {
	expanded := []byte("$Id: " + Sum(content).String() + " $")
	return identKeyword.ReplaceAllFunc(content, func(keyword []byte) []byte {
		if value, found := bytes.CutPrefix(keyword, []byte("$Id: ")); found && bytes.Contains(bytes.TrimSuffix(value, []byte(" $")), []byte(" ")) {
			return keyword
		}
		return expanded
	})
}

func convertToLF(content []byte) []byte {
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func isCRLFText(content []byte) bool {
	return bytes.Contains(content, []byte("\r\n")) && isText(content)
}

// isText applies Git's test: text has no NUL, no lone CR and few other control characters.
func isText(content []byte) bool {
	controlCount := 0
	for _, c := range bytes.TrimSuffix(content, []byte("\x1a")) {
		if c == 0x7f || c < ' ' && !strings.ContainsRune("\b\t\n\f\r\x1b", rune(c)) {
			controlCount++
		}
	}
	return bytes.Count(content, []byte("\r\n")) == bytes.Count(content, []byte("\r")) && bytes.IndexByte(content, 0) < 0 && controlCount <= len(content)/128
}

const lfsPointerPrefix = "version https://git-lfs.github.com/spec/v1"

// IsLFSPointer reports whether content is a Git LFS pointer file.
func IsLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte(lfsPointerPrefix))
}

// convertToLFSPointer returns the output of the clean filter of Git LFS for content.
func convertToLFSPointer(content []byte) []byte {
	if len(content) == 0 || IsLFSPointer(content) {
		return content
	}
	return fmt.Appendf(nil, "%s\noid sha256:%x\nsize %d\n", lfsPointerPrefix, sha256.Sum256(content), len(content))
}
