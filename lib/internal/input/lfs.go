package input

import (
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// IsLFSPointer reports whether content is a Git LFS pointer file.
func IsLFSPointer(content []byte) bool {
	return tree.IsLFSPointer(content)
}

// LFSFinder finds Git LFS pointers in the inputs of jobs, and scans each bundle once. It runs in the worker, where the content is in
// memory and the warnings are cached with the output. The zero value is usable, and safe for concurrent use.
type LFSFinder struct {
	bundles memo.Map[string, []string]
}

// ListWarnings returns a warning for each input file of job that is a Git LFS pointer.
func (f *LFSFinder) ListWarnings(job any) []fleet.Diagnostic {
	_, content, _ := Encode(job) // Encoding already succeeded during planning.
	names := findLFSPointers(content.Files)
	for _, bundle := range content.Bundles {
		found, _ := f.bundles.Do(bundle.Digest, func() ([]string, error) { return findLFSPointers(bundle.Files), nil })
		names = append(names, found...)
	}
	slices.Sort(names)
	var warnings []fleet.Diagnostic
	for _, name := range slices.Compact(names) {
		warnings = append(warnings, fleet.CodeLFSPointer.Newf("%s is a Git LFS pointer, and is read in place of its content", name))
	}
	return warnings
}

func findLFSPointers(files []File) []string {
	var names []string
	for _, file := range files {
		if content, err := file.Read(); err == nil && IsLFSPointer(content) {
			names = append(names, file.Name)
		}
	}
	return names
}
