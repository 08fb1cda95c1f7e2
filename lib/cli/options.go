package cli

import "github.com/kubectl-drydock/drydock/lib/fleet"

// The headings of the renderer's flags in --help.
const (
	repositoryFlags flagCategory = "Repository:"
	selectionFlags  flagCategory = "Discovery and selection:"
	renderingFlags  flagCategory = "Rendering:"
	sourceFlags     flagCategory = "Remote sources and the cache:"
	// hiddenFlags are set by a consumer plugin when it starts the renderer.
	hiddenFlags flagCategory = ""
)

// declareRendererFlags returns the renderer flags, which all four plugins accept, each bound to its field of r.
// The same declaration is used for parsing, help and forwarding.
func declareRendererFlags(r *fleet.Request) []Flag {
	return []Flag{
		repositoryFlags.newDirectory("path repo", &r.Path, "the `DIR` to read, a repository or a part of one (default: the current one)"),
		repositoryFlags.newText("ref", &r.Ref, "read this `REVISION` in place of the working tree"),
		repositoryFlags.newText("ref-orig", &r.RefOrig, "the baseline `REVISION`: the merge base with a branch, or a tag or commit itself"),
		repositoryFlags.newDirectory("path-orig", &r.PathOrig, "take the baseline from this `DIR`"),
		repositoryFlags.newBool("paired", &r.Paired, "render the baseline too, and infer it if no flag names one"),
		repositoryFlags.newRepeatable("repo-map", &r.RepoMap, "read a repository from a local directory, as `URL=PATH`"),
		repositoryFlags.newList("follow-revision", &r.FollowRevisions, "a target `REVISION` of this repository that also means the tree being read"),
		repositoryFlags.newFlag("changed-only", boolValue{&r.RenderUnchanged, true}, "with a baseline, render only the Applications whose inputs differ"),
		repositoryFlags.newBool("strict-changed-only", &r.StrictChangedOnly, "fail an Application whose inputs cannot be listed, in place of always rendering it"),
		repositoryFlags.newBool("explain", &r.Explain, "with a baseline, say which input of each compared Application changed"),

		selectionFlags.newFiles("entry", &r.Entries, "discover from this `PATH`: a file, a directory, a chart or a kustomization"),
		selectionFlags.newFiles("discover-kustomize", &r.DiscoverKustomize, "also discover from what the kustomization at `PATH` builds"),
		selectionFlags.newRepeatable("exclude", &r.ExcludePatterns, "skip the paths that match this `GLOB` in discovery, and never report them as unknown or unreached"),
		selectionFlags.newFlag("app", applicationsValue{listValue{&r.Apps, true}}, "only the Application with this `NAME` or NAMESPACE/NAME"+listUsage),
		selectionFlags.newText("selector l", &r.Selector, "only the Applications whose labels match this `SELECTOR`"),
		selectionFlags.newFlag("env", environmentsValue{listValue{&r.Environments, true}}, "only the environment with this `NAME`"+listUsage),
		selectionFlags.newFiles("appset-provider-fixture", &r.Fixtures, "a `FILE` of responses for the generators that need a live service"),
		selectionFlags.newFlag("shard", shardValue{&r.Shard}, "render only part `I/N` of the fleet"),
		selectionFlags.newBool("allow-empty", &r.AllowEmpty, "accept a run that finds or selects no Application"),

		renderingFlags.newText("argocd-version", &r.ArgoCDVersion, "render as this Argo CD `VERSION` does (default: the one that the repository installs)"),
		renderingFlags.newText("argocd-namespace", &r.ArgoCDNamespace, "the `NAMESPACE` that Argo CD runs in (default: that of its settings, its projects or the roots)"),
		renderingFlags.newText("kube-version", &r.KubeVersion, "the Kubernetes `VERSION` that charts see"),
		renderingFlags.newList("api-versions", &r.APIVersions, "an `API` that charts see, as group/version or group/version/Kind"),
		renderingFlags.newBool("show-secrets", &r.ShowSecrets, "do not mask Secrets or make Helm's random functions deterministic"),
		renderingFlags.newBool("enable-plugins", &r.EnablePlugins, "run the executables that a trusted plugin policy names"),
		renderingFlags.newFile("plugin-policy-path", &r.PluginPolicyPath, "the plugin policy `FILE`, trusted if it is outside the repository (default: .drydock/plugins.yaml)"),
		renderingFlags.newText("plugin-policy-ref", &r.PluginPolicyRef, "trust the plugin policy at this `REVISION` (default: the baseline's)"),
		renderingFlags.newBool("strict", &r.Strict, "make warnings errors, and count what fails on both sides of a diff"),
		renderingFlags.newFlag("check", checksValue{&r.Checks}, "also run the optional checks with this `NAME`: projects, health, schema, fleet or all"),
		newCRDsFlag(r),
		renderingFlags.newFlag("parallelism", countValue{&r.Parallelism}, "run at most `N` renders concurrently (default: one for each CPU)"),
		renderingFlags.newFlag("render-timeout", countValue{&r.RenderTimeout}, "fail a source that takes more than `SECONDS` to render (default: 90)"),
		renderingFlags.newFlag("memory-limit", countValue{&r.MemoryLimit}, "fail a source that needs more than `MIB` of memory (default: 4096)"),
		renderingFlags.newFlag("max-applications", countValue{&r.MaxApplications}, "fail an ApplicationSet that generates more than `N` Applications, and a fleet of twice that (default: 100000)"),
		renderingFlags.newFlag("max-depth", countValue{&r.MaxDepth}, "fail an Application more than `N` levels below a root (default: 100)"),
		renderingFlags.newFlag("max-directory-size", sizeValue{&r.MaxDirectoryBytes}, "fail a directory source whose files have more than this `SIZE` (default: Argo CD's setting, else 10000000)"),

		sourceFlags.newBool("offline", &r.Offline, "use only local and cached sources"),
		sourceFlags.newFile("credentials", &r.Credentials, "a `FILE` of credentials, each bound to a URL prefix"),
		sourceFlags.newRepeatable("token", &r.Tokens, "send the token in an environment variable to a URL prefix, as `PREFIX=VARIABLE`"),
		sourceFlags.newFile("registry-config", &r.RegistryConfig, "a Docker or Helm `FILE` of OCI registry logins"),
		sourceFlags.newList("allow-url", &r.AllowURLs, "fetch only URLs that start with this `PREFIX`"),
		sourceFlags.newFlag("fetch-timeout", durationValue{&r.FetchTimeout}, "time out when a server sends no data for this `TIME` (default: 1m)"),
		sourceFlags.newFlag("max-fetch-size", sizeValue{&r.MaxFetchBytes}, "reject a response of more than this `SIZE` (default: 1GiB)"),
		sourceFlags.newFlag("max-archive-size", sizeValue{&r.MaxArchiveBytes}, "reject an archive that unpacks to more than this `SIZE` (default: 512MiB)"),
		sourceFlags.newDirectory("cache-dir", &r.CacheDir, "the cache's `DIR` (default: in the user's cache directory)", "DRYDOCK_CACHE_DIR"),
		sourceFlags.newBool("no-cache", &r.NoCache, "do not read or write rendered output in the cache"),

		hiddenFlags.newBool("baseline-only", &r.BaselineOnly, ""),
		hiddenFlags.newFlag("stream-allow-url", listValue{&r.StreamAllowURLs, false}, ""),
		hiddenFlags.newFlag("resolutions", resolutionsValue{&r.LoadResolutions}, ""),
		hiddenFlags.newBool("discover-only", &r.List, ""),
		hiddenFlags.newBool("record-cache-events", &r.CacheEvents, ""),
		hiddenFlags.newBool("record-plugin-events", &r.PluginEvents, ""),
	}
}

// formatRendererArgs returns the command-line arguments that reproduce r in the renderer.
func formatRendererArgs(r fleet.Request) []string {
	var args []string
	for _, flag := range declareRendererFlags(&r) {
		for _, value := range flag.declaration.Value.(requestValue).listArguments() {
			args = append(args, "--"+flag.declaration.Name+"="+value)
		}
	}
	return args
}
