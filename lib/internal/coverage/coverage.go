// Package coverage gives every changed file a status, so that a diff never
// reports "no changes" for a file whose effect it could not determine.
package coverage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// DiscoveredTree is one tree and the fleets that were discovered in it.
type DiscoveredTree struct {
	*discover.Repository
	Fleets []*evaluate.Fleet
}

// Comparison is a baseline and a head.
type Comparison struct{ Base, Head DiscoveredTree }

// Selection says which failures can affect the Applications that the user selected.
type Selection interface {
	Matches(*discover.Application) bool
	// MayMiss reports whether a selected Application could be hidden by a failure in the fleet.
	MayMiss(*evaluate.Fleet) bool
}

// Options are the inputs of a classification besides the trees.
type Options struct {
	Selection Selection
	// Exclusions are those of the baseline.
	Exclusions discover.Exclusions
	// ControlPlane contains the files that have a ControlPlane record on either side.
	ControlPlane map[string]bool
	// ConfigurationFiles are those of ControlPlane that configure drydock.
	ConfigurationFiles []string
	// PluginPolicies are the sides' own plugin policy files.
	PluginPolicies []string
}

// classifier contains all that is known about the changed files.
type classifier struct {
	Options
	primary  Comparison
	usages   map[string]*usage
	failures []*failure
}

// Classify returns the status of each file that differs between the sides of
// comparisons[0], sorted by name. Any further comparison is of the same two
// trees under another configuration.
func Classify(ctx context.Context, comparisons []Comparison, options Options) ([]fleet.Coverage, error) {
	primary := comparisons[0]
	changed, err := tree.ListChanged(primary.Base.Tree.Snapshot, primary.Head.Tree.Snapshot)
	if err != nil || len(changed) == 0 {
		return nil, wrapListError(err)
	}
	c := newClassifier(primary, changed, options)
	for _, comparison := range comparisons {
		c.addSide(ctx, comparison.Base, comparison.Head, false)
		c.addSide(ctx, comparison.Head, comparison.Base, true)
	}
	files := make([]fleet.Coverage, len(changed))
	for i, name := range changed {
		files[i] = fleet.Coverage{File: name, Applications: c.usages[name].listApplications()}
		files[i].Status, files[i].Reason = c.classifyFile(name)
	}
	slices.SortFunc(files, func(a, b fleet.Coverage) int { return strings.Compare(a.File, b.File) })
	return files, nil
}

func wrapListError(err error) error {
	if err != nil {
		return fmt.Errorf("listing the changed files: %w", err)
	}
	return nil
}

func newClassifier(primary Comparison, names []string, options Options) *classifier {
	c := &classifier{Options: options, primary: primary, usages: make(map[string]*usage, len(names))}
	for _, name := range names {
		c.usages[name] = &usage{}
	}
	return c
}

// classifyFile is the one function that decides a changed file's status.
func (c *classifier) classifyFile(name string) (status fleet.CoverageStatus, reason string) {
	if failures, relation := c.findFailures(name); len(failures) > 0 {
		return fleet.CoverageUnknown, describeFailures(failures, relation)
	}
	u, head := c.usages[name], c.primary.Head
	exists := isFile(head.Tree.Snapshot, name)
	switch {
	case c.isUnavailableSubmodule(name) && head.Tree.IsSubmoduleCheckedOut(name) && !c.Exclusions.Match(name): // Discovery could not scan it.
		return fleet.CoverageUnknown, "it is a submodule that one side cannot open: run `git submodule update --init`, make its URL available, or skip it with --exclude"
	case (u.isRendered || u.skipReason != "") && isLFSPointer(head.Tree.Snapshot, name):
		return fleet.CoverageUnknown, "it is a Git LFS pointer, whose content was not compared: commit the file without LFS"
	case head.Plugins.TrustedIsExplicit && slices.Contains(c.PluginPolicies, name):
		return fleet.CoverageUnreached, "both sides were rendered with the plugin policy that the flags name"
	case u.isRendered:
		if c.ControlPlane[name] {
			return fleet.CoverageControlPlane, ""
		}
		return fleet.CoverageRendered, ""
	case u.skipReason != "" && exists && !c.Exclusions.Match(name):
		return fleet.CoverageUnreached, u.skipReason
	case u.declares || c.ControlPlane[name]:
		if ignored := c.listIgnoredChanges(name); len(ignored) > 0 && exists {
			return fleet.CoverageUnreached, "it changes " + textutil.JoinTruncated(ignored, 3) + ", which no Application deploys"
		}
		if c.ControlPlane[name] {
			return fleet.CoverageControlPlane, ""
		}
		return fleet.CoverageRendered, ""
	case u.wasRendered:
		return fleet.CoverageRendered, ""
	case !exists || c.isExempt(name):
		return fleet.CoverageOther, ""
	}
	if reason := describePinnedReader(head, name); reason != "" {
		return fleet.CoverageUnreached, reason
	}
	if !isDeploymentInput(head.Tree.Snapshot, name) {
		return fleet.CoverageOther, ""
	}
	if sample := head.FindSample(name); sample != "" {
		return fleet.CoverageUnreached, fmt.Sprintf("discovery skips %s as sample data; if it is deployed, name it with --entry or in .drydock.yaml", sample)
	}
	return fleet.CoverageUnreached, ""
}

// isUnavailableSubmodule reports whether name is a submodule that either side cannot open.
func (c *classifier) isUnavailableSubmodule(name string) bool {
	return slices.ContainsFunc([]*tree.Snapshot{c.primary.Base.Tree.Snapshot, c.primary.Head.Tree.Snapshot}, func(t *tree.Snapshot) bool {
		return tree.IsSubmodule(t, name) && tree.IsUnavailableDir(t, name)
	})
}

// findFailures returns the failures that read the file or may read it, and a verb phrase for that relation.
func (c *classifier) findFailures(name string) (failures []*failure, relation string) {
	u := c.usages[name]
	if len(u.failures) > 0 {
		return u.failures, "reads it"
	}
	isRendered := u.isRendered || u.wasRendered
	if len(c.failures) == 0 || !isRendered && (c.isExempt(name) || slices.Contains(c.ConfigurationFiles, name)) {
		return nil, ""
	}
	// An image is an input only to a generator or a chart, so no unknown Application is assumed for it.
	isKnown := isRendered || u.declares || u.isLoaded || c.ControlPlane[name] || isImage(name)
	var covering, aliased, unexpanded []*failure
	for _, f := range c.failures {
		switch {
		case f.paths.covers(name):
			covering = append(covering, f)
		case !isKnown && f.foreignPaths.covers(name):
			aliased = append(aliased, f)
		case !isKnown && f.isUnexpanded:
			unexpanded = append(unexpanded, f)
		}
	}
	if len(covering) > 0 {
		return covering, "may read it"
	}
	if len(aliased) > 0 {
		return aliased, "names this path at a URL that may be an alias of this repository (see aliases in .drydock.yaml)"
	}
	return unexpanded, "may declare an Application that reads it"
}

// isExempt reports whether a file that nothing reads is always [fleet.CoverageOther].
func (c *classifier) isExempt(name string) bool {
	return c.Exclusions.Match(name) || isProse(name) || isToolConfiguration(name) || slices.Contains(c.PluginPolicies, name)
}

// listIgnoredChanges names the changed objects of a root file that are neither Applications nor part of the control plane.
func (c *classifier) listIgnoredChanges(name string) []string {
	var changed []string
	before, after := c.primary.Base.ListIgnoredObjects(name), c.primary.Head.ListIgnoredObjects(name)
	balance := map[string]int{}
	for _, m := range before {
		balance[string(m.JSON)]--
	}
	for _, m := range after {
		balance[string(m.JSON)]++
	}
	for _, m := range slices.Concat(before, after) {
		if balance[string(m.JSON)] != 0 {
			changed = append(changed, m.Kind+" "+m.Name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// DigestUnknownInputs returns a digest of the files of side whose change would
// be [fleet.CoverageUnknown], or "" if nothing in side failed. Two streams
// without a baseline cannot list changed files, so a diff compares these digests.
func DigestUnknownInputs(ctx context.Context, side DiscoveredTree, options Options) (string, error) {
	if !hasFailures(ctx, side) {
		return "", nil
	}
	var names []string
	snapshot := side.Tree.Snapshot
	err := tree.Walk(snapshot, ".", func(name string, kind tree.Kind) error {
		if kind == tree.Dir {
			return tree.SkipSubmodule(snapshot, name)
		}
		names = append(names, name)
		return nil
	})
	if err != nil {
		return "", wrapListError(err)
	}
	c := newClassifier(Comparison{side, side}, names, options)
	c.addSide(ctx, side, side, true)
	h := sha256.New()
	for _, name := range names {
		// What a failure reads is in its own record's Inputs.
		if failures, _ := c.findFailures(name); len(failures) > 0 && len(c.usages[name].failures) == 0 {
			digest, _ := snapshot.Digest(name) // An unreadable file has the zero digest.
			_, _ = fmt.Fprintf(h, "%s\x00%s", name, digest[:])
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:16]), nil
}

func isFile(t tree.Tree, name string) bool {
	kind, err := tree.Lstat(t, name)
	return err == nil && kind != tree.Absent && kind != tree.Dir
}
