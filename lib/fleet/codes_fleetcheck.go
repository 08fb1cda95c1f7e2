package fleet

// Findings about configurations that leave an Application out of sync.
var (
	CodeSharedResource = registerCode("resource.shared", Warning,
		"Several Applications deploy one resource to one cluster, and each sync overwrites its ownership. It is an error under FailOnSharedResource=true.",
		"Leave the resource to one Application, or give each copy its own name or namespace.")
	CodeUnsteady = registerCode("render.unsteady", Warning,
		"A chart fills a field from a random, certificate or clock function, and no ignore rule covers it. The Application goes out of sync whenever Argo CD renders it again.",
		"Set the value or name an existing Secret in the chart's values, or add the field to ignoreDifferences with RespectIgnoreDifferences=true.")
	CodeClock = registerCode("render.clock", Note,
		"A chart reads the clock. drydock renders it at a fixed time, so Argo CD's output may differ.",
		"Pass the time as a value, or review the edit to the template itself.")
	CodeLookup = registerCode("render.lookup", Note,
		"A chart calls lookup, which finds nothing under Argo CD, so it always renders as for an empty cluster.",
		"Give the chart, in its values, whatever it would have read from the cluster.")
	CodeIgnoreUnused = registerCode("compare.unused-rule", Warning,
		"An ignoreDifferences rule matches no resource of its Application, or of any that its ApplicationSet generates, or has a pointer that can match no field.",
		"Correct the group, kind, name, namespace or pointer, or remove the rule.")
	CodeRefreshPaths = registerCode("refresh.missed-input", Warning,
		"An Application reads a file that its manifest-generate-paths annotation omits, so a commit that changes only that file is not deployed.",
		"Add the file or its directory to the annotation. A path that starts with a slash is taken from the repository's root.")
)
