package fleet

// Findings about ApplicationSets.
var (
	CodeSetEmpty = registerCode("appset.no-applications", Warning,
		"An ApplicationSet generates no Application.",
		"Check its generators' paths, selectors and filters.")
	CodeSetDuplicateName = registerCode("appset.duplicate-name", Error,
		"An ApplicationSet generates one name twice, so Argo CD creates or updates neither Application.",
		"Add a parameter that distinguishes them to the template's name.")
	CodeSetNoName = registerCode("appset.no-name", Error,
		"An ApplicationSet generates an Application without a name, which Argo CD skips.",
		"Check that every parameter set has what the template's name needs.")
	CodeSetNoProject = registerCode("appset.no-project", Error,
		"An ApplicationSet generates an Application with an empty project, which Argo CD does not create.",
		"Check that every parameter set has what the template's project needs.")
	CodeSetNotReconciled = registerCode("appset.not-reconciled", Error,
		"With the settings found, Argo CD creates none of an ApplicationSet's Applications.",
		"Add its namespace to `applicationsetcontroller.namespaces`, or give its RollingSync strategy a step, as the message says.")
	CodeSetNoMatch = registerCode("appset.no-provider-match", Warning,
		"A generator's selector or filters match nothing that fixtures or cluster Secrets declare.",
		"Check the selector, or add what is missing to --appset-provider-fixture.")
	CodeSetClustersUnknown = registerCode("appset.clusters-unknown", Warning,
		"A cluster generator may match clusters that neither a Secret nor a fixture declares.",
		"List the clusters with --appset-provider-fixture; `clusters: []` says that there are no others.")
)
