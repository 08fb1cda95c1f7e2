package syncoptions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/suggest"
)

// optionScope is a bit set of the locations where Argo CD reads a sync option.
type optionScope uint8

const (
	applicationScope optionScope = 1 << iota
	resourceScope
)

type optionSpec struct {
	scopes optionScope
	values []string
}

// listOptionSpecs returns the sync options that Argo CD recognises, by name. Their values include the defaults.
func listOptionSpecs() map[string]optionSpec {
	const allScopes = applicationScope | resourceScope
	booleanValues, confirmValues := []string{"true", "false"}, []string{"true", "false", "confirm"}
	return map[string]optionSpec{
		"ApplyOutOfSyncOnly":          {applicationScope, booleanValues},
		"ClientSideApplyMigration":    {applicationScope, booleanValues},
		"CreateNamespace":             {applicationScope, booleanValues},
		"Delete":                      {allScopes, confirmValues},
		"FailOnSharedResource":        {applicationScope, booleanValues},
		"Force":                       {resourceScope, booleanValues},
		"Prune":                       {allScopes, confirmValues},
		"PruneLast":                   {allScopes, booleanValues},
		"PrunePropagationPolicy":      {applicationScope, []string{"foreground", "background", "orphan"}},
		"Replace":                     {allScopes, booleanValues},
		"RespectIgnoreDifferences":    {applicationScope, booleanValues},
		"ServerSideApply":             {allScopes, booleanValues},
		"SkipDryRunOnMissingResource": {allScopes, booleanValues},
		"Validate":                    {allScopes, booleanValues},
	}
}

// describeInvalidOption returns the reason that option has no effect in scope, or "" if it is valid.
func describeInvalidOption(option string, scope optionScope) string {
	specs := listOptionSpecs()
	name, value, _ := strings.Cut(option, "=")
	switch spec, exists := specs[name]; {
	case !exists:
		return fmt.Sprintf("%q is not a sync option%s", option, suggest.FormatHint(name, maps.Keys(specs)))
	case !slices.Contains(spec.values, value):
		return fmt.Sprintf("the sync option %q has no effect: %s takes one of %s", option, name, strings.Join(spec.values, ", "))
	case spec.scopes&scope != 0:
		return ""
	case scope == resourceScope:
		return fmt.Sprintf("the sync option %q has no effect in an annotation: it belongs in an Application's spec.syncPolicy.syncOptions", option)
	}
	return fmt.Sprintf("the sync option %q has no effect here: it belongs in a resource's argocd.argoproj.io/sync-options annotation", option)
}
