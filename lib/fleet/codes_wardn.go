package fleet

// Findings about Wardn Apps.
var (
	CodeWardnUnknownField = registerCode("wardn.unknown-field", Warning,
		"A Wardn App has a field that drydock does not know, and is rendered as if it had not.",
		"If the field sets the revision, the destination or what is rendered, use a spelling from docs/rendering.md.")
	CodeWardnUnusedOptions = registerCode("wardn.unused-options", Warning,
		"A Wardn App has Helm or Kustomize options, and its directory is rendered as another type.",
		"Set manifestType, correct the path, or remove the options.")
)
