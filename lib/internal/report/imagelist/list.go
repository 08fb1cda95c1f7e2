// Package imagelist writes image inventories and image differences.
package imagelist

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/images"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/table"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// WriteList writes a fleet's images as "table", "name", "json" or "yaml".
func WriteList(w io.Writer, format string, list []images.Image) error {
	switch format {
	case "name":
		var names []string
		for _, image := range list {
			if image.GetUnusableReason() == "" {
				names = append(names, image.Image)
			}
		}
		return writeNames(w, names)
	case "table":
		var rows [][]string
		for _, image := range list {
			rows = append(rows, []string{image.Image, joinNames(image.Applications), joinNames(listWorkloads(image.Uses)), image.GetUnusableReason()})
		}
		return table.Write(w, []string{"IMAGE", "APPLICATIONS", "WORKLOADS", "NOTE"}, rows)
	}
	return document.Write(w, format, map[string][]images.Image{"images": list})
}

// writeNames writes one name per line. names must be valid references, which a scanner cannot parse as options.
func writeNames(w io.Writer, names []string) error {
	if len(names) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(w, terminal.EscapeText(strings.Join(names, "\n")))
	return err
}

func listWorkloads(uses []images.Use) []string {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = use.Kind + "/" + use.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// joinNames joins the first two names and appends the number of the rest.
func joinNames(names []string) string {
	return textutil.JoinTruncated(names, 2)
}

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
