package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// category is the kind of setting that a settingSource defines.
type category int

const (
	categoryConfig category = iota
	categoryParams
	categoryVersion
	categoryCluster
	categoryRepository
	categoryPlugin
	categoryProject
	// categoryFlags overrides keys of categoryParams.
	categoryFlags
)

// precedence orders setting sources: rendered objects override Helm values, which override committed files.
type precedence int

const (
	committed precedence = iota
	declared
	rendered
)

// origin describes where a settingSource was found.
type origin struct {
	precedence precedence
	// namespace is empty if the source does not specify one.
	namespace string
	// destination is where the object is deployed, or zero.
	destination fleet.Destination
	// consumers is [Object.Consumers].
	consumers []fleet.Destination
	// description names the origin in diagnostics.
	description string
	file        string
	line        int
}

// settingSource is one ConfigMap, Secret, version, plugin definition or AppProject of an installation.
type settingSource struct {
	origin
	category category
	// name is a Secret's name, or what a version was read from.
	name string
	// data contains the keys of a ConfigMap or a Secret, and version a version.
	data                map[string]string
	labels, annotations map[string]string
	version             string
	plugin              Plugin
	// sourceNamespaces is that field of an AppProject.
	sourceNamespaces []string
}

// collector accumulates setting sources and diagnostics.
type collector struct {
	entries     []settingSource
	diagnostics []fleet.Diagnostic
}

// collectSources returns the setting sources for the controller's cluster, by descending precedence.
func collectSources(inputs Inputs) *collector {
	f := &collector{}
	for _, object := range inputs.Objects {
		f.readObject(object)
	}
	f.sortEntries()
	known := &Settings{Clusters: mergeClusters(f.listClusters(), inputs.Clusters)}
	for _, app := range inputs.Applications {
		if known.MayBeControllerCluster(getDestination(app)) {
			f.readApplication(app, inputs)
		}
	}
	f.sortEntries()
	slices.SortFunc(f.diagnostics, func(a, b fleet.Diagnostic) int { return cmp.Compare(a.Message, b.Message) })
	f.removeOtherClusters(known)
	return f
}

func (f *collector) sortEntries() {
	slices.SortStableFunc(f.entries, func(a, b settingSource) int {
		return cmp.Or(cmp.Compare(b.precedence, a.precedence), cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line),
			cmp.Compare(a.description, b.description), cmp.Compare(a.name, b.name))
	})
}

// removeOtherClusters removes the entries deployed to other clusters and the committed files that they are rendered from.
// It also removes a committed base without a namespace if a rendered entry of its category exists.
func (f *collector) removeOtherClusters(known *Settings) {
	renderedInCluster := map[category]bool{}
	for _, entry := range f.entries {
		if entry.precedence == rendered && entry.category <= categoryVersion && known.MayBeControllerCluster(entry.destination) {
			renderedInCluster[entry.category] = true
		}
	}
	f.entries = slices.DeleteFunc(f.entries, func(entry settingSource) bool {
		if len(entry.consumers) == 0 {
			return !known.MayBeControllerCluster(entry.destination)
		}
		return !slices.ContainsFunc(entry.consumers, known.MayBeControllerCluster) || entry.namespace == "" && renderedInCluster[entry.category]
	})
}

func getDestination(app *v1alpha1.Application) fleet.Destination {
	destination := app.Spec.Destination
	return fleet.Destination{Server: destination.Server, Name: destination.Name, Namespace: destination.Namespace}
}

// splitList reads a comma-separated list.
func splitList(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

// filterByNamespace removes the entries of other namespaces.
func (f *collector) filterByNamespace(namespace string) {
	f.entries = slices.DeleteFunc(f.entries, func(entry settingSource) bool { return entry.namespace != "" && entry.namespace != namespace })
}

// listByCategory returns the entries of category, by descending precedence.
func (f *collector) listByCategory(category category) []settingSource {
	var entries []settingSource
	for _, entry := range f.entries {
		if entry.category == category {
			entries = append(entries, entry)
		}
	}
	return entries
}

// listHighestPrecedence returns the entries of category that have the highest precedence.
func (f *collector) listHighestPrecedence(category category) []settingSource {
	entries := f.listByCategory(category)
	if end := slices.IndexFunc(entries, func(entry settingSource) bool { return entry.precedence < entries[0].precedence }); end >= 0 {
		return entries[:end]
	}
	return entries
}

// mergeKeys merges the keys of the highest-precedence entries of category. On a conflict the first value is used.
func (f *collector) mergeKeys(category category) (values map[string]Value, found bool) {
	entries := f.listHighestPrecedence(category)
	values = map[string]Value{}
	setBy := map[string]string{}
	for _, entry := range entries {
		for _, key := range slices.Sorted(maps.Keys(entry.data)) {
			first, set := values[key]
			switch {
			case category == categoryConfig && !isRelevantConfigKey(key):
			case !set:
				values[key], setBy[key] = Value{entry.data[key], entry.file, entry.line}, entry.description
			case first.Text != entry.data[key] && (category == categoryConfig || IsSupportedParam(key)):
				f.reportConflict(key, setBy[key], entry.origin)
			}
		}
	}
	return values, len(entries) > 0
}

func (f *collector) reportConflict(subject, used string, ignored origin) {
	f.diagnostics = append(f.diagnostics, fleet.CodeSettingsConflict.
		Newf("%s differs between %s and %s; the first is used", subject, used, ignored.description).WithLocation(ignored.file, ignored.line))
}

func (f *collector) reportInvalid(from origin, subject string, err error) {
	f.diagnostics = append(f.diagnostics, fleet.CodeSettingsInvalid.
		Newf("%s in %s cannot be read: %v", subject, from.description, err).WithLocation(from.file, from.line))
}
