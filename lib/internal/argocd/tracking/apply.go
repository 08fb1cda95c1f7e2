// Package tracking applies Argo CD's namespace defaulting, resource tracking and deduplication to rendered manifests.
package tracking

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/argoproj/argo-cd/v3/common"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Tracking is an installation's resource tracking configuration. Empty fields take Argo CD's defaults.
type Tracking struct {
	Method, LabelKey, InstallationID string
}

// Application describes the Application that owns a set of manifests.
type Application struct {
	// Instance is the Application's name, as "namespace_name" outside the controller's namespace.
	Instance string
	// Namespace is the destination namespace.
	Namespace string
	Tracking  Tracking
	// TracksCRDs tracks CRDs like any other object, which Argo CD does not.
	TracksCRDs bool
	// Namespaced gives the scope of custom kinds. It may be nil.
	Namespaced func(schema.GroupKind) (namespaced, known bool)
}

// Apply sets each manifest's namespace by its scope, adds the tracking metadata
// and keeps the last of each repeated resource. The order stays that of raw.
func Apply(app Application, raw []manifest.Manifest) ([]manifest.Manifest, []fleet.Diagnostic, error) {
	app.Tracking.LabelKey = cmp.Or(app.Tracking.LabelKey, common.LabelKeyAppInstance)
	final := make([]manifest.Manifest, len(raw))
	for i, m := range raw {
		if m.Kind == "" {
			return nil, nil, fmt.Errorf("object %d of the output has no kind", i+1)
		}
		var err error
		if final[i], err = app.applyTracking(m); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", newResourceKey(m), err)
		}
	}
	final, duplicates := removeDuplicates(final)
	return final, duplicates, nil
}

// isNamespaced treats a kind of unknown scope as namespaced, as Argo CD does.
func (app Application) isNamespaced(kind schema.GroupKind) bool {
	namespaced, known := kube.IsNamespaced(kind)
	if !known && app.Namespaced != nil {
		namespaced, known = app.Namespaced(kind)
	}
	return namespaced || !known
}

type resourceKey struct {
	schema.GroupKind
	namespace, name string
}

func newResourceKey(m manifest.Manifest) resourceKey {
	return resourceKey{m.GroupKind(), m.Namespace, m.Name}
}

func (id resourceKey) String() string {
	return strings.TrimSpace(id.GroupKind.String() + " " + strings.TrimPrefix(id.namespace+"/"+id.name, "/"))
}

func removeDuplicates(all []manifest.Manifest) ([]manifest.Manifest, []fleet.Diagnostic) {
	type occurrence struct{ last, count int }
	seen := make(map[resourceKey]occurrence, len(all))
	for i, m := range all {
		if !hasGeneratedName(m) {
			id := newResourceKey(m)
			seen[id] = occurrence{i, seen[id].count + 1}
		}
	}
	if len(seen) == len(all) {
		return all, nil
	}
	var duplicates []fleet.Diagnostic
	kept := all[:0]
	for i, m := range all {
		if s := seen[newResourceKey(m)]; !hasGeneratedName(m) && s.count > 1 {
			if s.last != i {
				continue
			}
			duplicates = append(duplicates, fleet.CodeRepeatedResource.Newf("%s is rendered %d times; the last one wins", newResourceKey(m), s.count))
		}
		kept = append(kept, m)
	}
	return kept, duplicates
}

func hasGeneratedName(m manifest.Manifest) bool { return m.Name == "" && m.GenerateName != "" }
