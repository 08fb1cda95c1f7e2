package tree

// Snapshot is a repository, chart or artifact at one revision.
type Snapshot struct {
	Tree
	// URL has no credentials. It is empty for the side that is being rendered.
	URL string
	// Revision is a commit id, a chart version or an artifact digest. It is empty outside Git.
	Revision string
}
