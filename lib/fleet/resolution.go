package fleet

import "cmp"

// Restrictions are the network limits that a stream was rendered with. A diff
// adds them to its own when it renders the baseline of that stream.
type Restrictions struct {
	Offline bool `json:"offline,omitzero"`
	// AllowURLs are the prefixes of Request.AllowURLs, without credentials.
	AllowURLs []string `json:"allowURLs,omitempty"`
}

// Resolution records what a branch, tag, version range or file URL resolved to.
// These records directly follow the Header of a stream that is not paired.
type Resolution struct {
	// Type is "git", "chart", "oci" or "http".
	Type string `json:"type"`
	// Target is the URL without credentials or query, and Revision what the source asks for.
	Target   string `json:"target"`
	Revision string `json:"revision,omitzero"`
	// Key identifies the source: a digest of the fields above and the URL's query.
	Key string `json:"key"`
	// Resolved is a commit ID, a chart version, "TAG@DIGEST", or the digest of a file.
	Resolved string `json:"resolved"`
}

// CompareResolutions returns the order of the records in a stream.
func CompareResolutions(a, b Resolution) int {
	return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Resolved, b.Resolved))
}

// Kind implements Record.
func (*Resolution) Kind() string { return "Resolution" }
