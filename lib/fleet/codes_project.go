package fleet

// Findings about what AppProjects, cluster Secrets and repository Secrets allow.
var (
	CodeInvalidSpec = registerCode("application.invalid-spec", Error,
		"Argo CD would reject an Application's source or destination, whatever its project allows.",
		"Correct the field that the message names.")
	CodeNamespaceUnwatched = registerCode("application.namespace-unwatched", Warning,
		"An Application is in a namespace that `argocd-cmd-params-cm` does not tell Argo CD to watch.",
		"Add the namespace to `application.namespaces`, or move the Application to the controller's namespace.")

	CodeProjectMissing = registerCode("project.missing", Warning,
		"Applications name an AppProject that the fleet does not deploy, so they are not validated against it. Argo CD rejects them unless it exists.",
		"Correct the name, add the AppProject, or add the root that deploys it with --entry.")
	CodeProjectConflict = registerCode("project.conflict", Warning,
		"An AppProject is defined twice, and differently, so no Application is validated against it.",
		"Remove one, or list them in separate environments in .drydock.yaml.")
	CodeProjectUnreadable = registerCode("project.unreadable", Error,
		"A field of an AppProject has the wrong type, so the cluster would reject it.",
		"Correct the field that the message names.")
	CodeProjectInvalid = registerCode("project.invalid", Warning,
		"An AppProject fails Argo CD's validation of roles, policies, sync windows and lists. It can be applied as a manifest, but not through Argo CD's API.",
		"Correct the entry that the message names.")
	CodeProjectSource = registerCode("project.source-denied", Error,
		"An Application reads a repository that its AppProject does not permit.",
		"Add the URL to the project's `sourceRepos`, or use another project.")
	CodeProjectDestination = registerCode("project.destination-denied", Error,
		"An Application, or a resource of it, goes to a cluster and namespace that its AppProject does not permit.",
		"Add them to the project's `destinations`, or deploy elsewhere.")
	CodeProjectSourceNamespace = registerCode("project.source-namespace-denied", Error,
		"An Application is in a namespace that may not use its AppProject.",
		"Add the namespace to the project's `sourceNamespaces`.")
	CodeProjectResource = registerCode("project.resource-denied", Error,
		"An Application renders a resource that its AppProject does not permit, so its sync would fail.",
		"Add the kind to the project's `clusterResourceWhitelist` or `namespaceResourceWhitelist`, take it off the blacklist, or stop rendering it.")
	CodeProjectClusterScope = registerCode("project.cluster-not-scoped", Error,
		"An AppProject permits only its own clusters, and an Application's cluster is not one of them.",
		"Set `project` in the cluster's Secret, or deploy elsewhere.")
	CodeProjectUndecided = registerCode("project.destination-undecided", Warning,
		"Whether an AppProject permits a destination depends on a cluster Secret that the fleet does not declare.",
		"Declare the cluster's name, server and project with --appset-provider-fixture.")

	CodeClusterUndeclared = registerCode("cluster.undeclared", Warning,
		"An Application deploys to a cluster that is not among those which Secrets and fixtures declare.",
		"Correct the destination, or declare the cluster with a Secret or --appset-provider-fixture.")
	CodeClusterUnmanaged = registerCode("cluster.out-of-scope", Error,
		"A cluster's Secret limits Argo CD to some namespaces, and a resource lies outside them.",
		"Add the namespace to `namespaces` in the Secret, or set `clusterResources` for a cluster-scoped resource.")

	CodeRepositoryCredentials = registerCode("repository.no-credentials", Warning,
		"An Application's repository needs credentials, and no repository Secret of the fleet gives them to its project.",
		"Add a repository or repo-creds Secret, or correct the `url` or `project` of one.")
	CodeRepositoryUnmatched = registerCode("repository.unmatched", Note,
		"The fleet has repository Secrets, but none for a repository that it reads.",
		"Nothing, if the repository is public or its Secret is kept elsewhere.")
)
