package diff

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Rejection is an error that the change introduces, with its first occurrence as the Diagnostic.
type Rejection struct {
	fleet.Diagnostic
	// Applications lists the Applications that have the error, as "namespace/name".
	Applications []string `json:"applications"`
	// Labels has the Label of each of those Applications, and Occurrences each diagnostic that this one represents.
	Labels      []string           `json:"-"`
	Occurrences []fleet.Diagnostic `json:"-"`
}

// isNewError reports whether d is an error that baseline does not have. Locations are not compared, because an
// unrelated edit can move them.
func isNewError(d fleet.Diagnostic, baseline []fleet.Diagnostic) bool {
	return d.Severity == fleet.Error && !slices.ContainsFunc(baseline, func(old fleet.Diagnostic) bool {
		return old.Severity == fleet.Error && old.Code == d.Code && old.Application == d.Application &&
			object.HideDigests(old.Message, "") == object.HideDigests(d.Message, "")
	})
}

func listNewErrors(before, after *fleet.Application) []fleet.Diagnostic {
	return slices.DeleteFunc(slices.Clone(after.Diagnostics), func(d fleet.Diagnostic) bool { return !isNewError(d, before.Diagnostics) })
}

// addDiagnostic adds d to the findings of a and, if isNew is set, to its new errors.
func (a *Application) addDiagnostic(d fleet.Diagnostic, isNew bool) {
	d.Environment, d.Application, d.Message = a.Environment, a.QualifiedName(), object.HideDigests(d.Message, "")
	if a.Diagnostics = append(a.Diagnostics, d); isNew {
		a.NewErrors = append(a.NewErrors, d)
	}
}

// subjectPattern matches the "Kind namespace/name: " that starts a message about a resource.
var subjectPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Z]\w*) .*?: `) })

// collectRejections returns the new errors of apps and of the fleet. Errors of different Applications are one
// Rejection if their messages differ only in the names of the resource, the Application and its namespace.
func collectRejections(apps []*Application, overview *pair.Overview) (rejections []Rejection) {
	type groupKey struct {
		code    fleet.Code
		message string
		// ordinal keeps the errors of one Application separate.
		ordinal int
	}
	type occurrenceKey struct {
		groupKey
		label string
	}
	indexes, counts := map[groupKey]int{}, map[occurrenceKey]int{}
	addError := func(d fleet.Diagnostic, label string, names ...string) {
		key := groupKey{code: d.Code, message: subjectPattern().ReplaceAllString(d.Message, "$1: ")}
		for _, name := range names {
			key.message = object.ReplaceWord(key.message, name)
		}
		counts[occurrenceKey{key, label}]++
		key.ordinal = counts[occurrenceKey{key, label}]
		if _, ok := indexes[key]; !ok {
			indexes[key], rejections = len(rejections), append(rejections, Rejection{Diagnostic: d})
		}
		r := &rejections[indexes[key]]
		if r.Occurrences = append(r.Occurrences, d); label != "" {
			r.Applications, r.Labels = append(r.Applications, d.Application), append(r.Labels, label)
		}
	}
	for _, app := range apps {
		for _, d := range app.NewErrors {
			addError(d, app.Label, app.Name, app.Destination.Namespace)
		}
	}
	baselines := map[string][]fleet.Diagnostic{}
	for _, d := range overview.OldDiagnostics {
		baselines[d.Environment] = append(baselines[d.Environment], d)
	}
	for _, d := range overview.Diagnostics {
		if !isNewError(d, baselines[d.Environment]) {
			continue
		}
		d.Message = object.HideDigests(d.Message, "")
		owner := &Application{}
		if index := slices.IndexFunc(apps, func(app *Application) bool {
			return app.Environment == d.Environment && app.QualifiedName() == d.Application
		}); index >= 0 {
			owner = apps[index]
		}
		addError(d, cmp.Or(owner.Label, object.SanitizeLine(d.Application)), owner.Name, owner.Destination.Namespace)
	}
	return rejections
}
