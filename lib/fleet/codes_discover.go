package fleet

// Findings of discovery.
var (
	CodeRepeatedApplication = registerCode("discover.repeated-application", Warning,
		"Two Applications of one environment have the same namespace and name.",
		"Rename one, or list them as separate environments in .drydock.yaml if different Argo CD installations run them.")
	CodeFragment = registerCode("discover.fragment", Warning,
		"A committed Application or ApplicationSet is missing a required field, and no kustomization completes it.",
		"Add the missing field, or name the overlay that completes it with --entry.")
	CodePassedOver = registerCode("discover.passed-over", Note,
		"Inference considered a chart or kustomization as a root and skipped it.",
		"If it is deployed, name it in .drydock.yaml.")
	CodeBaselineConfig = registerCode("config.baseline-unreadable", Warning,
		"The baseline's .drydock.yaml is not valid, so the new side's entries are used for it, with no filters or gates.",
		"Nothing, if the change fixes the file.")
	CodeUnsettled = registerCode("discover.unsettled", Error,
		"Discovery does not converge: each pass renders settings or Applications that change the next pass.",
		"Break the loop, for example by not making argocd-cm depend on a setting in argocd-cm.")
	CodeChildrenUnknown = registerCode("discover.children-unknown", Warning,
		"An unchanged Application could not be read, so any Applications that it renders were not compared.",
		"Make its sources available: run online, give credentials, or use --repo-map.")
	CodeUnknownAPI = registerCode("render.unknown-api", Note,
		"A chart asked for an API that is not built in and that no CRD of the fleet provides, and rendered as if the cluster did not serve it.",
		"If the cluster has it, list the cluster's APIs with --api-versions or in a fixture.")
)
