package fleet

import "encoding/json/jsontext"

// Compare contains the rules by which Argo CD compares an Application's manifests. The renderer computes them and the diff applies them.
type Compare struct {
	// Ignore lists the Application's and the installation's ignore rules, in the order in which they apply.
	Ignore []IgnoreRule `json:"ignore,omitempty"`
	// Excluded lists the manifests that Argo CD neither watches nor applies.
	Excluded []Resource `json:"excluded,omitempty"`
	// Filter is equal for two records whose inclusions and exclusions are equal.
	Filter string `json:"filter,omitzero"`
	Forms  []Form `json:"forms,omitempty"`
}

// Resource identifies a manifest within an Application.
type Resource struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns "Kind namespace/name".
func (r Resource) String() string {
	return r.Kind + " " + Name{r.Namespace, r.Name}.String()
}

// IgnoreRule hides fields of the resources that it matches. Group and Kind are
// exact, or "*" for any; an empty Name or Namespace matches any.
type IgnoreRule struct {
	Group                 string   `json:"group,omitzero"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name,omitzero"`
	Namespace             string   `json:"namespace,omitzero"`
	JSONPointers          []string `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
}

// Matches reports whether the rule applies to a resource.
func (r IgnoreRule) Matches(id Resource) bool {
	return (r.Group == "*" || r.Group == id.Group) && (r.Kind == "*" || r.Kind == id.Kind) &&
		(r.Name == "" || r.Name == id.Name) && (r.Namespace == "" || r.Namespace == id.Namespace)
}

// Form contains the edits that convert a manifest to the canonical form that Argo CD compares, in which "1000m" is "1".
type Form struct {
	Resource
	// KnownTypes lists the configured "field=type" pairs that were applied.
	KnownTypes []string `json:"knownTypes,omitempty"`
	Edits      []Edit   `json:"edits,omitempty"`
}

// Edit replaces the value at Pointer with To if it equals From. An absent From or To represents a missing field.
type Edit struct {
	Pointer string         `json:"pointer"`
	From    jsontext.Value `json:"from,omitzero"`
	To      jsontext.Value `json:"to,omitzero"`
}
