package chartindex

import "bytes"

// splitIndentation returns a line's indentation and its text, which is empty for a blank line or a comment.
func splitIndentation(line []byte) (indent int, text []byte) {
	for indent < len(line) && line[indent] == ' ' {
		indent++
	}
	if text = bytes.TrimSpace(line[indent:]); len(text) > 0 && text[0] == '#' {
		return indent, nil
	}
	return indent, text
}

// splitSections returns the lines of each chart by name, or nil for an unrecognised layout.
func splitSections(index []byte) map[string][]byte {
	sections := map[string][]byte{}
	var inEntries bool
	var name string
	var start, end, nameIndent int
	finish := func() {
		if name != "" {
			sections[name], name = index[start:end], ""
		}
	}
	for line := range bytes.Lines(index) {
		switch indent, text := splitIndentation(line); {
		case len(text) == 0:
		case !inEntries:
			inEntries = indent == 0 && string(text) == "entries:"
		case indent == 0:
			finish()
			return sections
		case nameIndent == 0 || indent == nameIndent && text[0] != '-':
			finish()
			nameIndent, start = indent, end+len(line)
			if key, isBlock := bytes.CutSuffix(text, []byte(":")); isBlock {
				name = string(key)
			}
		case indent < nameIndent:
			return nil
		}
		end += len(line)
	}
	finish()
	return sections
}

// filterReleaseFields keeps the fields of a [Release] in a block sequence of block mappings.
// It returns nil for any other layout, and for merges and quoted keys.
func filterReleaseFields(section []byte) []byte {
	var filtered []byte
	dashIndent, keepField := -1, false
	for line := range bytes.Lines(section) {
		indent, text := splitIndentation(line)
		if len(text) == 0 {
			continue
		}
		if dashIndent < 0 {
			dashIndent = indent
		}
		switch keyIndent := dashIndent + 2; {
		case indent == dashIndent && bytes.HasPrefix(text, []byte("- ")):
			filtered, text = append(filtered, "-\n"...), text[2:]
		case indent > keyIndent || indent == keyIndent && text[0] == '-':
			if keepField {
				filtered = append(filtered, line[dashIndent:]...)
			}
			continue
		case indent != keyIndent:
			return nil
		}
		key, _, isKey := bytes.Cut(text, []byte(":"))
		if !isKey || text[0] < 'a' || text[0] > 'z' || bytes.ContainsAny(key, " \t") {
			return nil
		}
		if keepField = string(key) == "version" || string(key) == "digest" || string(key) == "urls"; keepField {
			filtered = append(append(append(filtered, "  "...), text...), '\n')
		}
	}
	return filtered
}
