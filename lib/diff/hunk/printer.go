package hunk

import (
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// printer writes two values as one sequence of kept, removed and added YAML lines.
type printer struct {
	lines []line
	path  []byte
	// oldPrefix and newPrefix replace the indentation of each side's next line when it starts a list item.
	oldPrefix, newPrefix string
	// replacedText is the old string that the lines being added replace.
	replacedText string
	// inBinaryData is set inside a ConfigMap's binaryData.
	inBinaryData bool
	spaces       string
}

func (p *printer) getIndentation(prefix string, width int) string {
	if prefix != "" {
		return prefix
	}
	if len(p.spaces) < width {
		p.spaces = strings.Repeat(" ", 2*width)
	}
	return p.spaces[:width]
}

func (p *printer) emit(op operation, indent int, text string) {
	if op == opKeep && p.oldPrefix != p.newPrefix {
		// The item's first key was added or removed, so its dash is on a different line on each side.
		p.emit(opRemove, indent, text)
		p.emit(opAdd, indent, text)
		return
	}
	l, previousText := line{op: op}, ""
	switch op {
	case opKeep:
		l.indent, p.oldPrefix, p.newPrefix = p.getIndentation(p.newPrefix, indent), "", ""
	case opRemove:
		l.indent, p.oldPrefix = p.getIndentation(p.oldPrefix, indent), ""
	case opAdd:
		l.indent, p.newPrefix, previousText = p.getIndentation(p.newPrefix, indent), "", p.replacedText
	}
	if op != opKeep {
		if n := len(p.lines); n > 0 && p.lines[n-1].path == string(p.path) {
			l.path = p.lines[n-1].path
		} else {
			l.path = string(p.path)
		}
	}
	l.text = object.Escape(object.HideDigests(text, previousText))
	p.lines = append(p.lines, l)
}

// startListItem starts a list item on the sides that op applies to.
func (p *printer) startListItem(op operation, indent int) {
	if op != opAdd {
		p.oldPrefix = p.getIndentation(p.oldPrefix, indent) + "- "
	}
	if op != opRemove {
		p.newPrefix = p.getIndentation(p.newPrefix, indent) + "- "
	}
}

// writeKey writes the key line of the nested value n, and returns the indentation of its content. keyText is
// "key:", or empty for a list item.
func (p *printer) writeKey(op operation, keyText string, n *object.Node, indent int) int {
	if keyText == "" {
		return indent
	}
	p.emit(op, indent, keyText)
	if n.Kind == object.List {
		return indent
	}
	return indent + 2
}

// writeValue writes all of a value with one operation.
func (p *printer) writeValue(op operation, keyText string, n *object.Node, indent int) {
	switch {
	case p.isBlock(n):
		p.emit(op, indent, joinKeyValue(keyText, getBlockHeader(n.Text)))
		for _, text := range splitBlockLines(n.Text) {
			p.emit(op, getBlockIndent(keyText, indent), text)
		}
	case len(n.Items) == 0:
		p.emit(op, indent, joinKeyValue(keyText, p.formatInline(n)))
	case n.Kind == object.Map:
		indent = p.writeKey(op, keyText, n, indent)
		for _, item := range n.Items {
			wasInBinaryData := p.enterField(item.Key, indent)
			p.writeValue(op, formatScalar(item.Key)+":", item, indent)
			p.inBinaryData = wasInBinaryData
		}
	default:
		indent = p.writeKey(op, keyText, n, indent)
		for _, item := range n.Items {
			p.startListItem(op, indent)
			p.writeValue(op, "", item, indent+2)
		}
	}
}

// enterField sets inBinaryData if key is the top-level binaryData field, and returns the previous value for the caller to restore.
func (p *printer) enterField(key string, indent int) (wasInBinaryData bool) {
	wasInBinaryData = p.inBinaryData
	p.inBinaryData = wasInBinaryData || indent == 0 && key == "binaryData"
	return wasInBinaryData
}

// writeChange writes the difference between before and after, either of which may be nil.
func (p *printer) writeChange(keyText string, before, after *object.Node, indent int) {
	switch {
	case before == nil:
		p.writeValue(opAdd, keyText, after, indent)
	case after == nil:
		p.writeValue(opRemove, keyText, before, indent)
	case before.Kind == after.Kind && len(before.Items) > 0 && len(after.Items) > 0:
		if indent = p.writeKey(opKeep, keyText, after, indent); after.Kind == object.Map {
			p.writeMapChange(before, after, indent)
		} else {
			p.writeListChange(before, after, indent)
		}
	case object.Equal(before, after):
		p.writeValue(opKeep, keyText, after, indent)
	case p.isBlock(before) && p.isBlock(after):
		p.writeBlockChange(keyText, before.Text, after.Text, indent)
	default:
		start := len(p.lines)
		p.replacedText = before.Text
		p.writeValue(opRemove, keyText, before, indent)
		p.writeValue(opAdd, keyText, after, indent)
		p.replacedText = ""
		if pair := p.lines[start:]; len(pair) == 2 {
			pair[0].text, pair[1].text = elideCommonText(pair[0].text, pair[1].text)
		}
	}
}

func (p *printer) writeMapChange(before, after *object.Node, indent int) {
	depth := len(p.path)
	object.VisitFields(before, after, func(key string, a, b *object.Node) {
		item := a
		if item == nil {
			item = b
		}
		p.path = append(p.path[:depth], after.FormatPathSegment(item, 0)...)
		wasInBinaryData := p.enterField(key, indent)
		p.writeChange(formatScalar(key)+":", a, b, indent)
		p.inBinaryData = wasInBinaryData
	})
	p.path = p.path[:depth]
}

func (p *printer) writeListChange(before, after *object.Node, indent int) {
	depth := len(p.path)
	for _, m := range alignItems(before.Items, after.Items) {
		var a, b *object.Node
		op := opKeep
		switch {
		case m.after < 0:
			a, op = before.Items[m.before], opRemove
		case m.before < 0:
			b, op = after.Items[m.after], opAdd
		default:
			a, b = before.Items[m.before], after.Items[m.after]
		}
		// An added or removed item has the path of its list, regardless of its index.
		if p.path = p.path[:depth]; op == opKeep && len(b.Items) > 0 {
			p.path = append(p.path, after.FormatPathSegment(b, m.after)...)
		}
		p.startListItem(op, indent)
		p.writeChange("", a, b, indent+2)
	}
	p.path = p.path[:depth]
}

func (p *printer) writeBlockChange(keyText, before, after string, indent int) {
	if a, b := getBlockHeader(before), getBlockHeader(after); a == b {
		p.emit(opKeep, indent, joinKeyValue(keyText, a))
	} else {
		p.emit(opRemove, indent, joinKeyValue(keyText, a))
		p.emit(opAdd, indent, joinKeyValue(keyText, b))
	}
	indent = getBlockIndent(keyText, indent)
	oldLines, newLines := splitBlockLines(before), splitBlockLines(after)
	write := func(op operation, lines []string) {
		for _, text := range lines {
			p.emit(op, indent, text)
		}
	}
	consumed := 0
	for _, d := range findDifferences(oldLines, newLines) {
		write(opKeep, oldLines[consumed:d.Start])
		write(opRemove, oldLines[d.Start:d.End])
		p.replacedText = strings.Join(oldLines[d.Start:d.End], "\n")
		write(opAdd, newLines[d.ReplStart:d.ReplEnd])
		p.replacedText, consumed = "", d.End
	}
	write(opKeep, oldLines[consumed:])
}

func joinKeyValue(keyText, value string) string {
	if keyText == "" {
		return value
	}
	return keyText + " " + value
}

func getBlockIndent(keyText string, indent int) int {
	if keyText == "" {
		return indent
	}
	return indent + 2
}
