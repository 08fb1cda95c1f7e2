package fleet

// ApplicationSetPolicy limits how an ApplicationSet changes its live Applications. It includes the settings of the
// ApplicationSet controller.
type ApplicationSetPolicy struct {
	Set Name `json:"set"`
	// ApplicationsSync is "create-only", "create-update" or "create-delete". It is empty for the default, "sync".
	ApplicationsSync string `json:"applicationsSync,omitzero"`
	// HasFinalizer is set if the ApplicationSet has a finalizer, without which ApplicationsSync cannot prevent the
	// garbage collection of its Applications when it is deleted.
	HasFinalizer bool `json:"hasFinalizer,omitzero"`
	// Ignore contains the rules of ignoreApplicationDifferences.
	Ignore               []IgnoreRule `json:"ignore,omitempty"`
	PreservedAnnotations []string     `json:"preservedAnnotations,omitempty"`
	PreservedLabels      []string     `json:"preservedLabels,omitempty"`
}
