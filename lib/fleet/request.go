package fleet

import "time"

// Options are the request fields that affect rendered output. They are written to the Header, so they never
// contain a credential, a host path or a safety flag.
type Options struct {
	// Entries and DiscoverKustomize are slash-separated paths below Request.Path.
	Entries           []string `json:"entries,omitempty"`
	DiscoverKustomize []string `json:"discoverKustomize,omitempty"`
	// ExcludePatterns are globs, relative to Request.Path, of the paths that discovery and coverage skip.
	ExcludePatterns []string `json:"exclude,omitempty"`
	// Apps selects Applications by "name" or "namespace/name", and Selector by label.
	Apps            []string `json:"apps,omitempty"`
	Selector        string   `json:"selector,omitzero"`
	Environments    []string `json:"environments,omitempty"`
	FollowRevisions []string `json:"followRevisions,omitempty"`
	KubeVersion     string   `json:"kubeVersion,omitzero"`
	APIVersions     []string `json:"apiVersions,omitempty"`
	ArgoCDVersion   string   `json:"argocdVersion,omitzero"`
	// ArgoCDNamespace is the controller's namespace. If it is empty, the namespace is inferred.
	ArgoCDNamespace string `json:"argocdNamespace,omitzero"`
}

// Shard selects part Index of Count, counted from 1. The zero Shard is the whole fleet.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Check names an optional, costly group of checks.
type Check string

// Request contains all the parameters of a render. The zero Request renders the working tree in the current directory.
type Request struct {
	Options

	// Path is a directory of the repository, and Ref a revision to read in place of its working tree.
	Path, Ref string
	// RefOrig or PathOrig names a baseline, which makes the stream paired.
	RefOrig, PathOrig string
	// Paired asks for a paired stream even where no baseline is named: it is inferred.
	Paired bool
	// BaselineOnly writes just the baseline, named or inferred, as a stream that is not paired.
	BaselineOnly bool
	// RenderUnchanged renders both sides even where their inputs are equal.
	RenderUnchanged bool
	// StrictChangedOnly fails an Application whose inputs cannot be listed, in place of always rendering it.
	StrictChangedOnly bool
	// Explain fills in Application.Reasons.
	Explain bool
	// List discovers Applications, and renders only the sources that discovery requires.
	List   bool
	Shard  Shard
	Checks []Check
	// CacheEvents and PluginEvents add Event records. EnablePlugins implies the second.
	CacheEvents, PluginEvents bool

	// RepoMap contains "URL=PATH" pairs that map repository URLs to local directories.
	RepoMap []string
	Offline bool
	// Credentials and RegistryConfig are files; Tokens contains "URL_PREFIX=VARIABLE" pairs.
	Credentials, RegistryConfig string
	Tokens                      []string
	// AllowURLs, if there are any, are the only URL prefixes that may be fetched.
	AllowURLs []string
	// StreamAllowURLs is a second allow-list, from the Header of the new side. A URL must pass both.
	StreamAllowURLs []string
	// LoadResolutions, if set, returns the resolutions of the new side, which
	// replace this run's own. It may block: nothing is fetched until it returns.
	LoadResolutions func() ([]Resolution, error)
	// FetchTimeout limits the time without data from a server, and MaxFetchBytes the size of one response. 0 selects the default.
	FetchTimeout  time.Duration
	MaxFetchBytes int64
	// Fixtures are files with the responses for ApplicationSet generators that need a live service.
	Fixtures []string
	// CRDs are files or directories with the CRDs that every cluster has but the fleet does not deploy.
	CRDs []string

	// CacheDir defaults to a directory in the user's cache directory. NoCache turns off the render cache.
	CacheDir string
	NoCache  bool
	// Exclude lists host directories to omit from the working tree, such as the output directory.
	Exclude []string
	// Parallelism limits the number of concurrent renders. 0 selects the number of CPUs.
	Parallelism int
	// RenderTimeout limits the render of each source, in seconds, and MemoryLimit the total memory of concurrent
	// renders, in MiB. 0 selects the default.
	RenderTimeout, MemoryLimit int
	// MaxApplications limits the Applications of one ApplicationSet; a fleet may have twice as many. MaxDepth limits
	// the nesting depth of Applications. 0 selects the default.
	MaxApplications, MaxDepth int
	// MaxDirectoryBytes limits the total file size of a directory source, and MaxArchiveBytes the unpacked size of a
	// fetched archive. 0 selects the default.
	MaxDirectoryBytes, MaxArchiveBytes int64

	// EnablePlugins allows the executables of a trusted plugin policy to run. The baseline's policy is trusted,
	// unless PluginPolicyRef names another revision or PluginPolicyPath a file outside the repository.
	EnablePlugins                     bool
	PluginPolicyPath, PluginPolicyRef string

	ShowSecrets bool
	// AllowEmpty accepts a run that finds or selects no Application.
	AllowEmpty bool
	// Strict makes warnings errors, and counts what fails on both sides of a diff.
	Strict bool
}
