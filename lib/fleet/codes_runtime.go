package fleet

// Findings about behaviour that only a running Argo CD can determine.
var (
	CodeRuntimeParameters = registerCode("runtime.parameters", Note,
		"`argocd-cmd-params-cm` has a key that can alter a render, a generator or a comparison, and that is not reproduced.",
		"Check whether the fleet's sources depend on the keys that the message names.")
	CodeRuntimeKustomize = registerCode("runtime.kustomize-version", Warning,
		"argocd-cm configures another Kustomize executable. Every source is rendered with the built-in one and the plain `kustomize.buildOptions`.",
		"Check that the versions agree on the sources that set `kustomize.version`.")
	CodeRuntimeSyncWindows = registerCode("runtime.sync-windows", Note,
		"An AppProject has sync windows. Whether one is open depends on the time of the sync.",
		"Check the schedule before relying on an immediate sync.")
	CodeRuntimeSignatures = registerCode("runtime.signatures", Note,
		"An AppProject requires signed sources. Signatures are not verified.",
		"Make sure that the merged commit is signed with a key that the project accepts.")
	CodeRuntimeRoles = registerCode("runtime.roles", Note,
		"An AppProject has roles. They are validated and listed by --settings, but no authorization is simulated.",
		"Test the permissions with `argocd admin settings rbac can`.")
	CodeRuntimeCluster = registerCode("runtime.cluster", Note,
		"The fleet declares no cluster, so whether a destination exists is not checked.",
		"Declare the clusters with --appset-provider-fixture to have destinations checked.")
	CodeRuntimeInstallation = registerCode("runtime.other-installation", Note,
		"An Application deploys Applications to another cluster. The Argo CD there has its own projects and settings, so they are not validated against the local ones.",
		"List that installation as an environment of its own in .drydock.yaml.")
)
