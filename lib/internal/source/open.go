// Package source opens the head and baseline trees, and resolves each repoURL and revision to one of
// them, to local Git objects, to a --repo-map directory or to a fetched source.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Options selects the trees to open. Each field has the meaning of the request field of the same name.
type Options struct {
	Path, Ref         string
	PathOrig, RefOrig string
	Paired            bool
	FollowRevisions   []string
	RepoMap           []string
	// CacheDir and Exclude are host directories that are removed from every tree.
	CacheDir string
	Exclude  []string
}

// Versions contains the head and baseline versions of the repository that one run renders.
type Versions struct {
	// Base is nil unless the request is paired.
	Head, Base *Version
}

// Open opens the head and, if options selects one, the baseline. remote fetches sources that are not
// local. ctx also applies to later lazy fetches of submodules and partial-clone blobs.
func Open(ctx context.Context, options Options, remote input.Sources, getenv func(string) string) (*Versions, error) {
	if options.RefOrig != "" && options.PathOrig != "" {
		return nil, errors.New("--ref-orig and --path-orig both name the baseline: give one")
	}
	s := &store{ctx: ctx, remote: remote, getenv: getenv, exclude: listExcludedDirs(options)}
	sides, err := s.openVersions(options)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return sides, nil
}

// Close closes the files that the trees keep open.
func (s *Versions) Close() error {
	return s.Head.store.close()
}

func (s *Versions) all() []*Version {
	if s.Base == nil {
		return []*Version{s.Head}
	}
	return []*Version{s.Head, s.Base}
}

// transformAll replaces Head and Base with the results of transform.
func (s *Versions) transformAll(transform func(*Version) *Version) {
	if s.Head = transform(s.Head); s.Base != nil {
		s.Base = transform(s.Base)
	}
}

func (s *store) openVersions(options Options) (*Versions, error) {
	loc, err := s.locateDirectory(cmp.Or(options.Path, "."))
	if err != nil {
		return nil, fmt.Errorf("--path %w", err)
	}
	var baseLocation location
	if options.PathOrig != "" {
		if baseLocation, err = s.locateDirectory(options.PathOrig); err != nil {
			return nil, fmt.Errorf("--path-orig %w", err)
		}
		if loc, baseLocation, err = s.alignLocations(loc, baseLocation); err != nil {
			return nil, err
		}
		// If one side's directory is nested in the other's, exclude it from the outer tree.
		s.locations, s.exclude = append(s.locations, baseLocation), append(s.exclude, loc.hostPath(), baseLocation.hostPath())
	}
	s.locations = slices.Insert(s.locations, 0, loc)
	if err := s.mapRepositories(options.RepoMap); err != nil {
		return nil, err
	}
	build := readCIEnvironment(s.getenv, loc)
	head, err := s.openHead(loc, options.Ref)
	if err != nil {
		return nil, err
	}
	sides := &Versions{Head: head.newVersion(s, loc)}
	branches := []string{head.branch, build.baseBranch}
	if options.Ref == "" && head.branch == "" {
		branches = append(branches, build.branch)
	}
	if options.PathOrig != "" || options.RefOrig != "" || options.Paired {
		var base treeState
		if options.PathOrig != "" {
			base, err = s.openHead(baseLocation, "")
		} else {
			baseLocation = loc
			base, err = (&baselineResolver{loc, head, build}).resolveBaseline(options.RefOrig)
			s.baselineCommit.Store(base.snapshot)
		}
		if err != nil {
			return nil, err
		}
		sides.Base, branches = base.newVersion(s, baseLocation), append(branches, base.branch)
		sides.Base.Reviewed = !base.isPreviousPush
	}
	self := s.buildIdentity(build).extend(nil, slices.Concat(branches, options.FollowRevisions))
	for _, side := range sides.all() {
		side.identity = self
	}
	if s.mapsSubdirectory() {
		sides.transformAll((*Version).reroot)
	}
	return sides, nil
}

// treeState is a commit or a working tree, with its branch and description.
type treeState struct {
	snapshot    *tree.Snapshot
	description string
	// branch is the branch that the state represents, or "".
	branch string
	// isWorkingTree is true for a working tree and false for a commit.
	isWorkingTree bool
	// isPreviousPush is true for a baseline that is an earlier push to the branch under review.
	isPreviousPush bool
}

func (v treeState) newVersion(s *store, loc location) *Version {
	snapshot := &tree.Snapshot{Tree: tree.ExcludePaths(v.snapshot.Tree, s.listExcludedNames(loc)...), Revision: v.snapshot.Revision}
	return &Version{Snapshot: snapshot, Dir: loc.dir, Description: v.description, store: s, location: loc, mapped: &mappedSnapshots{}}
}

func (s *store) openHead(loc location, ref string) (treeState, error) {
	if ref == "" {
		return loc.openWorkingState()
	}
	if loc.git == nil {
		return treeState{}, fmt.Errorf("--ref %s: the directory is not in a Git repository", ref)
	}
	revision, err := loc.git.Resolve(ref)
	var snapshot *tree.Snapshot
	if err == nil {
		snapshot, err = loc.openCommit(revision.Commit)
	}
	if err != nil {
		return treeState{}, fmt.Errorf("--ref %s: %w", ref, err)
	}
	return treeState{snapshot: snapshot, description: describeCommit(ref, snapshot.Revision), branch: loc.extractBranchName(revision.Ref)}, nil
}

// describeCommit formats the abbreviated commit id, preceded by name unless name is a prefix of id.
func describeCommit(name, id string) string {
	if strings.HasPrefix(id, name) {
		return abbreviateID(id)
	}
	return name + " (" + abbreviateID(id) + ")"
}

func abbreviateID(id string) string {
	return id[:min(len(id), 7)]
}

// alignLocations adjusts head and base so that both have the same directory relative to their roots.
func (s *store) alignLocations(head, base location) (_, _ location, err error) {
	switch {
	case head.dir == base.dir:
	case head.checkout == base.checkout:
		// With one root, both sides' sources would read the same files.
		head, base = head.toStandaloneRoot(), base.toStandaloneRoot()
	case base.git == nil:
		base, err = s.findExportRoot(base, head)
	case head.git == nil:
		head, err = s.findExportRoot(head, base)
	}
	if head.dir == "." && base.dir != "." {
		// A baseline for a repository root is treated as a root, even if it is nested in another repository.
		base = base.toStandaloneRoot()
	}
	return head, base, err
}

// findExportRoot returns export relative to its inferred root, if its path ends in reference.dir and that root
// contains at least half of the top-level entries of reference. Otherwise it returns export unchanged.
func (s *store) findExportRoot(export, reference location) (location, error) {
	root, hasSuffix := strings.CutSuffix(export.root, string(filepath.Separator)+filepath.FromSlash(reference.dir))
	if !hasSuffix {
		return export, nil
	}
	exportRoot, err := s.openPlainDirectory(root)
	if err != nil {
		return export, nil //nolint:nilerr // An unreadable directory is not the export's root.
	}
	referenceTree, err := reference.openWorkingTree()
	if err != nil {
		return export, err
	}
	entries, err := referenceTree.ReadDir(".")
	sharedCount := 0
	for _, entry := range entries {
		if _, err := exportRoot.rootHandle.Lstat(entry.Name); err == nil {
			sharedCount++
		}
	}
	if sharedCount < min(2, len(entries)) || 2*sharedCount < len(entries) {
		return export, err
	}
	return location{exportRoot.checkout, reference.dir}, err
}

// mapsSubdirectory reports whether --repo-map maps a URL to a --path or --path-orig directory that is not a checkout root.
func (s *store) mapsSubdirectory() bool {
	for _, m := range s.mappings {
		if slices.ContainsFunc(s.locations, func(loc location) bool { return loc.dir != "." && loc.hostPath() == m.hostPath() }) {
			return true
		}
	}
	return false
}

// listExcludedDirs returns the resolved host directories to remove from every tree.
func listExcludedDirs(options Options) []string {
	var dirs []string
	for _, dir := range append([]string{cache.Open(options.CacheDir).Dir()}, options.Exclude...) {
		if dir != "" {
			dirs = append(dirs, resolveRealPath(dir))
		}
	}
	return dirs
}

// listExcludedNames returns the excluded directories relative to loc.root, except any that contains loc itself.
func (s *store) listExcludedNames(loc location) []string {
	var names []string
	for _, dir := range s.exclude {
		name, inside := makeRelative(loc.root, dir)
		if _, containsPath := makeRelative(dir, loc.hostPath()); inside && !containsPath {
			names = append(names, name)
		}
	}
	return names
}

// makeRelative returns name as a slash-separated path relative to root, and whether it is inside root.
func makeRelative(root, name string) (string, bool) {
	rel, err := filepath.Rel(root, name)
	return path.Clean(filepath.ToSlash(rel)), err == nil && filepath.IsLocal(rel)
}

// resolveRealPath makes name absolute and resolves symlinks in its longest existing prefix.
func resolveRealPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolveRealPath(parent), filepath.Base(name))
	}
	return name
}
