package directory

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A importReference is the argument of import (code), importstr or importbin.
type importReference struct {
	path   string
	isCode bool
}

var (
	importKeyword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`import(?:str|bin)?`) })
	// importArgument allows for comments and parentheses before the string.
	importArgument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\s(]|(?:#|//)[^\n]*\n|/\*(?s:.*?)\*/)*("(?s:[^"\\]|\\.)*"|'(?s:[^'\\]|\\.)*'|@"(?:[^"]|"")*"|@'(?:[^']|'')*')`)
	})
)

// findImports returns every import in Jsonnet code. It may also return matches inside comments and strings.
func findImports(code []byte) []importReference {
	const maxArgumentBytes = 8 << 10
	var found []importReference
	for _, keyword := range importKeyword().FindAllIndex(code, -1) {
		after := code[keyword[1]:min(len(code), keyword[1]+maxArgumentBytes)]
		if match := importArgument().FindSubmatch(after); match != nil && utf8.Valid(match[1]) {
			found = append(found, importReference{unquote(string(match[1])), keyword[1]-keyword[0] == len("import")})
		}
	}
	return found
}

func unquote(literal string) string {
	if verbatim, ok := strings.CutPrefix(literal, "@"); ok {
		quote := verbatim[:1]
		return strings.ReplaceAll(verbatim[1:len(verbatim)-1], quote+quote, quote)
	}
	text := literal[1 : len(literal)-1]
	if strings.Contains(text, `\`) {
		asJSON := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(text)
		_ = json.Unmarshal([]byte(`"`+asJSON+`"`), &text)
	}
	return text
}
