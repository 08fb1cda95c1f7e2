package fleet

// Findings about the Lua in argocd-cm.
var (
	CodeHealthSyntax = registerCode("health.syntax", Error,
		"A custom health script does not compile, so Argo CD cannot assess the health of its resources.",
		"Correct the script in `resource.customizations` of argocd-cm.")
	CodeHealthFailed = registerCode("health.failed", Error,
		"A custom health script fails on a rendered resource, times out, or returns no valid status.",
		"Make the script test for absent fields, and return a table with a `status` such as Healthy or Progressing.")
	CodeHealthNeedsStatus = registerCode("health.needs-status", Warning,
		"A custom health script fails on a resource that has no status yet, which can fail the sync that creates it.",
		"Return Progressing while `obj.status` is nil.")
	CodeHealthSandboxed = registerCode("health.sandboxed", Warning,
		"A custom health script uses files, processes or Lua internals. The sandbox does not provide them, so it is not checked.",
		"Make the script depend on `obj` alone.")
	CodeActionInvalid = registerCode("action.invalid", Warning,
		"A custom resource action does not parse or compile, so Argo CD could not offer or run it.",
		"Correct it in `resource.customizations` of argocd-cm.")
)
