package fleet

// Findings about manifests that the API server or a sync would reject or alter.
var (
	CodeSchemaInvalid = registerCode("schema.invalid", Error,
		"The API server would reject a resource: it fails Kubernetes' validation or its CRD's, it is too large for a client-side apply, or a server-side apply encounters an unknown field or a duplicate list key. It is a warning where only another cluster's CRD is known.",
		"Correct the field that the message names. A number or a boolean that is meant as text needs quotes.")
	CodeSchemaUnknownField = registerCode("schema.unknown-field", Warning,
		"A resource has a field that its kind does not. The API server drops it, and the sync succeeds without it.",
		"Correct its spelling or its indentation, or remove it.")
	CodeSchemaArgoCDField = registerCode("schema.argocd-field", Error,
		"An Application, ApplicationSet or AppProject has a field that Argo CD does not know. kubectl rejects the object, and a sync drops the field, so it has no effect.",
		"Correct its spelling or its indentation, or remove it.")
	CodeAPIRemoved = registerCode("api.removed", Error,
		"A resource uses an API that the cluster's version of Kubernetes has removed.",
		"Move to the API that the message names. If the cluster is older, state its version with --kube-version.")
	CodeAPINotServed = registerCode("api.not-served", Error,
		"The cluster has a resource's API group, but not that kind in that version. It is a warning where only another cluster's CRD is known.",
		"Correct the apiVersion or the kind, or upgrade Kubernetes or the CRD first.")
	CodePodSecurity = registerCode("admission.pod-security", Error,
		"A Pod violates the Pod Security level that its namespace enforces. It is a warning for a workload, which the API server accepts although it rejects its pods.",
		"Set the fields that the message names, or lower the namespace's pod-security.kubernetes.io/enforce label.")
	CodeAdmissionPolicy = registerCode("admission.policy", Error,
		"A ValidatingAdmissionPolicy that the fleet deploys to the same cluster denies a resource.",
		"Change the resource as the message says, or exclude it in the policy's binding.")
	CodeSyncNoNamespace = registerCode("sync.no-namespace", Error,
		"A resource of a namespaced kind has no namespace, and neither has its Application's destination, so the sync fails.",
		"Set spec.destination.namespace in the Application, or metadata.namespace in the resource.")
	CodeSyncOption = registerCode("sync.bad-option", Warning,
		"A sync option is misspelt, has a value that it does not take, or is in a location where Argo CD does not read it.",
		"Write it as Name=value, in the exact case, in the location that the message names.")
	CodeSyncHook = registerCode("sync.bad-hook", Error,
		"A hook annotation names no phase that Argo CD knows, so the resource is never applied. It is a warning where another phase is valid, or only the delete policy is wrong.",
		"Use a name that the message lists, in the exact case.")
	CodeSyncWave = registerCode("sync.bad-wave", Warning,
		"A sync wave is not a whole number, so Argo CD skips it.",
		`Write an integer in quotes, such as "-1".`)
)
