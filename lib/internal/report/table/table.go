// Package table writes tables in the style of kubectl.
package table

import (
	"bytes"
	"io"
	"slices"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// Write writes the rows under their headings. It omits a column that is
// empty in every row, and writes nothing where there are no rows.
func Write(w io.Writer, headings []string, rows [][]string) error {
	if len(rows) == 0 {
		return nil
	}
	var used []int
	for column := range headings {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			used = append(used, column)
		}
	}

	var padded bytes.Buffer
	t := tablewriter.NewTable(&padded,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbols(tw.StyleNone),
			Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "   ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	for _, row := range append([][]string{headings}, rows...) {
		cells := make([]string, len(used))
		for i, column := range used {
			cells[i] = terminal.EscapeLine(row[column])
		}
		if err := t.Append(cells); err != nil {
			return err
		}
	}
	if err := t.Render(); err != nil {
		return err
	}

	trimmed := make([]byte, 0, padded.Len())
	for line := range bytes.Lines(padded.Bytes()) {
		trimmed = append(append(trimmed, bytes.TrimRight(line, " \n")...), '\n')
	}
	_, err := w.Write(trimmed)
	return err
}
