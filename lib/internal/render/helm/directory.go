package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// chartDirectory is the content of a chart directory, without fetched dependencies.
type chartDirectory struct {
	// files have paths relative to the chart's root.
	files *input.Bundle
	rules *ignore.Rules
}

type chartDirectoryKey struct {
	dir      string
	packaged bool
}

// readChartDirectory lists the files that Helm's loader.LoadDir would load from dir. If packaged is true, .helmignore is not applied
// again.
func readChartDirectory(view input.View, dir string, packaged bool) (chartDirectory, error) {
	return input.ComputeShared(view, chartDirectoryKey{dir, packaged}, func(view input.View) (chartDirectory, error) {
		w := chartWalker{view: view, rules: ignore.Empty()}
		if !packaged {
			var err error
			if w.rules, err = readIgnoreRules(view, dir); err != nil {
				return chartDirectory{}, err
			}
		}
		root, _, err := view.Stat(dir)
		if err == nil {
			err = w.walk(".", []string{root})
		}
		return chartDirectory{input.NewBundle(w.files), w.rules}, err
	})
}

func readIgnoreRules(view input.View, dir string) (*ignore.Rules, error) {
	name := path.Join(dir, ignore.HelmIgnore)
	text, err := view.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rules.AddDefaults()
	return rules, nil
}

func isIgnored(rules *ignore.Rules, name string, kind tree.Kind) bool {
	return rules.Ignore(name, entryInfo{tree.Entry{Name: path.Base(name), Kind: kind}})
}

// isAuxiliary reports whether Helm's loader puts the chart file called name in .Files, and gives it no other meaning.
func isAuxiliary(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return !slices.Contains([]string{
		"templates", "crds", "charts", "Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock",
		"values.yaml", "values.schema.json", ignore.HelmIgnore,
	}, first)
}

type chartWalker struct {
	view       input.View
	rules      *ignore.Rules
	files      []input.File
	entryCount int
}

// walk collects the files in dir, a path relative to the chart's root. ancestors contains the resolved repository path of each
// directory from the chart's root to dir.
func (w *chartWalker) walk(dir string, ancestors []string) error {
	currentDir := ancestors[len(ancestors)-1]
	entries, err := w.view.ReadDir(currentDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, target, kind := path.Join(dir, entry.Name), path.Join(currentDir, entry.Name), entry.Kind
		if kind == tree.Symlink {
			link := target
			if target, kind, err = w.view.Stat(link); err != nil {
				return err
			} else if kind == tree.Absent {
				return fmt.Errorf("symlink %s has a target that does not exist", link)
			}
		}
		if isIgnored(w.rules, name, kind) {
			continue
		}
		switch w.entryCount++; {
		case w.entryCount > archive.MaxChartTarEntryCount:
			return fmt.Errorf("the chart in %s has more than %d files and directories", ancestors[0], archive.MaxChartTarEntryCount)
		case kind == tree.File:
			var file input.File
			if isAuxiliary(name) {
				file, err = w.view.AuxiliaryFile(target)
			} else {
				file, err = w.view.File(target)
			}
			w.files = append(w.files, file.WithName(name))
		case slices.Contains(ancestors, target):
			return fmt.Errorf("%s is in a symlink cycle", path.Join(currentDir, entry.Name))
		default:
			err = w.walk(name, append(ancestors, target))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
