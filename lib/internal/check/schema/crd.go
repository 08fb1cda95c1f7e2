package schema

import (
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ReadCRDs returns the CRDs in paths, each a file or a directory tree of YAML and JSON files. A path without a CRD is an error.
func ReadCRDs(paths []string) (crds []manifest.Manifest, err error) {
	var parser manifest.Parser
	for _, root := range paths {
		previousCount := len(crds)
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root = filepath.Clean(root) + string(filepath.Separator) // WalkDir then follows a symbolic link.
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
				return err
			}
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			manifests, err := parser.Split(content)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			crds = append(crds, slices.DeleteFunc(manifests, func(m manifest.Manifest) bool { return !m.IsCRD() })...)
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("--crds: %w", err)
		}
		if len(crds) == previousCount {
			return nil, fmt.Errorf("--crds: %s contains no CustomResourceDefinition", root)
		}
	}
	return crds, nil
}

// definition is a parsed CRD. Equal CRDs share one definition.
type definition struct {
	versions     apiserver.CRD
	isNamespaced bool
}

type crdKey struct {
	fleet   *evaluate.Fleet
	cluster string
	kind    schema.GroupKind
}

// findFleetCRDs returns the distinct CRDs for kind that f deploys to cluster.
func (v *Validator) findFleetCRDs(f *evaluate.Fleet, cluster string, kind schema.GroupKind) []*definition {
	crds, _ := v.crdsByKind.Do(crdKey{f, cluster, kind}, func() ([]*definition, error) { return v.parseCRDs(f.FindCRDs(kind, cluster), kind), nil })
	return crds
}

// parseCRDs returns the distinct CRDs for kind among manifests.
func (v *Validator) parseCRDs(manifests []manifest.Manifest, kind schema.GroupKind) (crds []*definition) {
	for _, m := range manifests {
		api, isCRD := m.CRD()
		if !isCRD || api.Group != kind.Group || api.Kind != kind.Kind {
			continue
		}
		parsed, _ := v.crdsByHash.Do(maphash.Bytes(v.seed, stripMetadata(m)), func() (*definition, error) {
			return &definition{apiserver.ParseCRD(m.JSON), api.Namespaced}, nil
		})
		if !slices.Contains(crds, parsed) {
			crds = append(crds, parsed)
		}
	}
	return crds
}

// compileKinds returns the Kind for version from each of crds that has a valid one.
func compileKinds(crds []*definition, version string) (kinds []*apiserver.Kind) {
	for _, crd := range crds {
		if compile := crd.versions[version]; compile != nil && compile() != nil {
			kinds = append(kinds, compile())
		}
	}
	return kinds
}
