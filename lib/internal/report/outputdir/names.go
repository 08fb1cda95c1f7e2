package outputdir

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// pathAllocator allocates paths that are valid on every operating system and unique on case-insensitive file
// systems. It maps each lowercase path to its number of allocations.
type pathAllocator map[string]int

// allocateDirectory returns [ENVIRONMENT/]NAMESPACE/NAME.
func (n pathAllocator) allocateDirectory(app *fleet.Application) string {
	dir := path.Join(sanitizeName(cmp.Or(app.Namespace, "_")), sanitizeName(app.Name))
	if app.Environment != "" {
		dir = path.Join(sanitizeName(app.Environment), dir)
	}
	return n.makeUnique(dir)
}

// allocateFile returns dir/KIND_[NAMESPACE_]NAME.yaml.
func (n pathAllocator) allocateFile(dir string, manifest jsontext.Value) (string, error) {
	var object struct {
		Kind     string `json:"kind"`
		Metadata struct {
			Namespace    string `json:"namespace"`
			Name         string `json:"name"`
			GenerateName string `json:"generateName"`
		} `json:"metadata"`
	}
	if err := json.Unmarshal(manifest, &object, jsontext.AllowDuplicateNames(true)); err != nil {
		// A name of the wrong type is not an error here: it is only omitted from the file name.
		if _, wrongType := errors.AsType[*json.SemanticError](err); !wrongType {
			return "", err
		}
	}
	name := object.Kind + "_"
	if object.Metadata.Namespace != "" {
		name += object.Metadata.Namespace + "_"
	}
	name += cmp.Or(object.Metadata.Name, object.Metadata.GenerateName)
	return n.makeUnique(path.Join(dir, sanitizeName(name))) + ".yaml", nil
}

// makeUnique appends "+N" to a duplicate name. A sanitized name never contains "+".
func (n pathAllocator) makeUnique(name string) string {
	key := strings.ToLower(name)
	if n[key]++; n[key] > 1 {
		return fmt.Sprintf("%s+%d", name, n[key])
	}
	return name
}

// sanitizeName returns name if it is a portable file name, and otherwise a sanitized prefix followed by a digest of name.
func sanitizeName(name string) string {
	const maxLength = 120
	kept := strings.Trim(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-._", r) {
			return r
		}
		return '_'
	}, name), ".")
	if isReservedOnWindows(kept) {
		kept = "_" + kept
	}
	if kept == name && name != "" && len(name) <= maxLength {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s-%x", maxLength, cmp.Or(kept, "_"), digest[:4])
}

// isReservedOnWindows reports whether Windows reserves the name.
func isReservedOnWindows(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	switch strings.TrimRight(stem, "0123456789") {
	case "con", "prn", "aux", "nul":
		return len(stem) == 3
	case "com", "lpt":
		return len(stem) == 4
	}
	return false
}
