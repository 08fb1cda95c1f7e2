package fleet

// The findings about Kustomize sources.
var (
	CodeKustomizeVersion = registerCode("kustomize.version", Warning,
		"A source asks for a Kustomize version of its own, and was rendered with the built-in one.",
		"Check that the two versions agree on this kustomization, or remove kustomize.version.")
	CodeKustomizeRefused = registerCode("kustomize.refused-by-settings", Warning,
		"A kustomization's chart or KSOPS generator was rendered, but it needs a flag in kustomize.buildOptions, and the repository has no argocd-cm.",
		"Check that argocd-cm has the flag that the message names, and commit that ConfigMap.")
)
