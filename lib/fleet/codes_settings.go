package fleet

// Findings about the settings of Argo CD.
var (
	CodeSettingsConflict = registerCode("settings.conflict", Warning,
		"Two sources of equal precedence give one setting of the installation different values.",
		"Remove one, or render the overlay that Argo CD applies with --entry or --discover-kustomize.")
	CodeSettingsInvalid = registerCode("settings.invalid", Error,
		"A setting cannot be read as Argo CD reads it, so its default is used.",
		"Correct the key or the object that the message names.")
	CodePaused = registerCode("application.paused", Warning,
		"The skip-reconcile annotation, on an Application or on its cluster, keeps Argo CD from applying what it renders.",
		"Remove the annotation when the pause is over.")
)
