package pair

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Revision says what one side was rendered from.
type Revision struct {
	// Commit is empty outside Git.
	Commit string `json:"revision"`
	Tree   string `json:"tree,omitzero"`
}

// GetRevision describes the side that has these settings.
func GetRevision(settings []*fleet.Settings) Revision {
	if len(settings) == 0 {
		return Revision{}
	}
	return Revision{settings[0].Revision, settings[0].Tree}
}

// String names the side for people, and its commit once.
func (r Revision) String() string {
	commit := fmt.Sprintf("%.7s", r.Commit)
	if r.Tree == "" || strings.Contains(r.Tree, commit) {
		return cmp.Or(r.Tree, commit, "an unnamed tree")
	}
	return r.Tree + " (" + commit + ")"
}
