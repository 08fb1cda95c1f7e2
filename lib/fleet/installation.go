package fleet

// Installation summarises the Argo CD settings in the repository. It contains no secrets.
type Installation struct {
	Namespace string `json:"namespace,omitzero"`
	// Found is false if the repository does not define argocd-cm. The values are then Argo CD's defaults.
	Found                 bool     `json:"found,omitzero"`
	TrackingMethod        string   `json:"trackingMethod,omitzero"`
	InstanceLabelKey      string   `json:"instanceLabelKey,omitzero"`
	InstallationID        string   `json:"installationID,omitzero"`
	KustomizeBuildOptions string   `json:"kustomizeBuildOptions,omitzero"`
	DisabledSourceTypes   []string `json:"disabledSourceTypes,omitempty"`

	Inclusions []ResourceFilter `json:"resourceInclusions,omitempty"`
	Exclusions []ResourceFilter `json:"resourceExclusions,omitempty"`
	// IgnoreStatus and IgnoreAggregatedRoles are the compare options.
	IgnoreStatus          string          `json:"ignoreResourceStatusField,omitzero"`
	IgnoreAggregatedRoles bool            `json:"ignoreAggregatedRoles,omitzero"`
	Customizations        []Customization `json:"customizations,omitempty"`

	// Parameters are the keys of argocd-cmd-params-cm, without their values.
	Parameters   []string            `json:"parameters,omitempty"`
	Clusters     []ClusterSummary    `json:"clusters,omitempty"`
	Repositories []RepositorySummary `json:"repositories,omitempty"`
	// Projects are listed only in a stream with the projects check.
	Projects []ProjectSummary `json:"projects,omitempty"`
}

// ProjectSummary describes an effective AppProject. File is empty if the project is rendered.
type ProjectSummary struct {
	Name  string        `json:"name"`
	File  string        `json:"file,omitzero"`
	Roles []RoleSummary `json:"roles,omitempty"`
}

// RoleSummary is a role of an AppProject, without its tokens.
type RoleSummary struct {
	Name     string   `json:"name"`
	Groups   []string `json:"groups,omitempty"`
	Policies []string `json:"policies,omitempty"`
}

// ResourceFilter is one rule of resource.inclusions or resource.exclusions.
type ResourceFilter struct {
	APIGroups []string `json:"apiGroups,omitempty"`
	Kinds     []string `json:"kinds,omitempty"`
	Clusters  []string `json:"clusters,omitempty"`
}

// Customization is the resource.customizations entry for one kind. Lua scripts appear only as digests.
type Customization struct {
	// Resource is "group/Kind", or "Kind" in the core group.
	Resource              string   `json:"resource"`
	HealthSHA256          string   `json:"healthSHA256,omitzero"`
	ActionsSHA256         string   `json:"actionsSHA256,omitzero"`
	UseOpenLibs           bool     `json:"useOpenLibs,omitzero"`
	JSONPointers          []string `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
	KnownTypeFields       []string `json:"knownTypeFields,omitempty"`
}

// ClusterSummary is a cluster that a Secret or a fixture declares.
type ClusterSummary struct {
	Name             string   `json:"name"`
	Server           string   `json:"server"`
	Project          string   `json:"project,omitzero"`
	KubeVersion      string   `json:"kubeVersion,omitzero"`
	Namespaces       []string `json:"namespaces,omitempty"`
	ClusterResources bool     `json:"clusterResources,omitzero"`
}

// RepositorySummary is a repository that a Secret declares.
type RepositorySummary struct {
	Name      string `json:"name,omitzero"`
	URL       string `json:"url"`
	Type      string `json:"type"`
	Project   string `json:"project,omitzero"`
	EnableOCI bool   `json:"enableOCI,omitzero"`
	// Template marks credentials for every URL that starts with this one.
	Template bool `json:"template,omitzero"`
}
