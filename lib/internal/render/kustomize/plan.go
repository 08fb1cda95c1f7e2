package kustomize

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// maxMounts limits the number of remote bases in a build, to stop an infinite chain.
const maxMounts = 1000

// mountedDir is a directory of one mount.
type mountedDir struct {
	mount int
	dir   string
}

// planner traverses the kustomizations of one source. It ignores errors that the build reports with more context, such as a missing
// file.
type planner struct {
	ctx    context.Context
	source job.Source
	flags  buildFlags
	job    *BuildJob
	// layerBuilders collect, for each mount, the paths that are in no shared kustomizationDir.
	layerBuilders []*layerBuilder
	visited       map[mountedDir]bool
	searched      map[[2]mountedDir]bool
	fetched       map[string]fetchResult
	// deferred contains the steps that need the network, which run after all local inputs are recorded.
	deferred []func()
	err      error
}

// Plan lists the inputs of a source's build, and fetches the remote ones.
func Plan(ctx context.Context, src job.Source) (*BuildJob, error) {
	flags, err := parseBuildFlags(src.Target.KustomizeBuildOptions)
	if err != nil {
		return nil, err
	}
	dir, kind, err := src.View.Stat(src.Dir)
	if err != nil {
		return nil, err
	}
	if kind != tree.Dir {
		return nil, fmt.Errorf("%s is not a directory of the repository", src.Dir)
	}
	p := &planner{
		ctx: ctx, source: src, flags: flags, job: &BuildJob{Options: flags.Options},
		visited: map[mountedDir]bool{}, searched: map[[2]mountedDir]bool{}, fetched: map[string]fetchResult{},
	}
	root := p.addMount(src.View, "", dir)
	p.visitDirectory(root)
	p.planEdits(root)
	for i := 0; i < len(p.deferred) && p.err == nil; i++ {
		p.deferred[i]()
	}
	if p.err != nil {
		return nil, p.err
	}
	for i, l := range p.layerBuilders {
		p.addLayer(i, l.buildLayer())
	}
	return p.job, nil
}

func (p *planner) addMount(view input.View, ref, dir string) mountedDir {
	p.job.Mounts = append(p.job.Mounts, Mount{Reference: ref, Dir: dir})
	p.layerBuilders = append(p.layerBuilders, newLayerBuilder(view))
	location := mountedDir{len(p.layerBuilders) - 1, dir}
	if location.mount > maxMounts {
		p.recordError(location, fmt.Errorf("the build has more than %d remote bases", maxMounts))
	}
	return location
}

func (p *planner) addLayer(mount int, layer *Layer) {
	if layer != nil {
		p.job.Mounts[mount].Layers = append(p.job.Mounts[mount].Layers, layer)
	}
}

// recordError stores err if it is the first error, prefixed with the remote base of location.
func (p *planner) recordError(location mountedDir, err error) {
	if err != nil && location.mount > 0 {
		err = fmt.Errorf("%s: %w", repourl.Redact(p.job.Mounts[location.mount].Reference), err)
	}
	p.err = cmp.Or(p.err, err)
}

func (p *planner) visitDirectory(location mountedDir) {
	if p.visited[location] {
		return
	}
	p.visited[location] = true
	f, err := readKustomizationDir(p.layerBuilders[location.mount].view, location.dir)
	p.recordError(location, err)
	if f == nil {
		return
	}
	p.addLayer(location.mount, f.layer)
	for _, resolved := range f.references {
		p.planReference(location, resolved)
	}
	for _, entry := range f.inlinePlugins {
		p.planPlugins(location, []byte(entry))
	}
	if k := f.kustomization; k != nil {
		p.job.HasBuildMetadata = p.job.HasBuildMetadata || len(k.BuildMetadata) > 0
		p.job.HasCustomSchema = p.job.HasCustomSchema || len(k.OpenAPI) > 0
		p.job.HasPatches = p.job.HasPatches || len(k.Patches)+len(k.PatchesStrategicMerge) > 0 //nolint:staticcheck // Kustomize still reads it.
		for _, entry := range listChartEntries(k) {
			p.planChart(location, entry)
		}
	}
}

// resolveReference resolves and records a reference that is relative to location but not written in its kustomization file.
func (p *planner) resolveReference(location mountedDir, ref string, role referenceRole) resolvedReference {
	l := p.layerBuilders[location.mount]
	resolved := l.resolveReference(location.dir, ref, role)
	p.recordError(location, l.err)
	return resolved
}

// newPlanningVisitor returns a visitor that plans each reference relative to location.
func (p *planner) newPlanningVisitor(location mountedDir) visitor {
	return func(ref string, role referenceRole) string {
		p.planReference(location, p.resolveReference(location, ref, role))
		return ref
	}
}

// planReference plans the target of resolved.
func (p *planner) planReference(location mountedDir, resolved resolvedReference) {
	// Kustomize applies LoadRestrictionsRootOnly to every remote base, but treats a mount as local, so the check is made here.
	if location.mount > 0 && resolved.kind == tree.File && !tree.IsWithin(location.dir, resolved.name) {
		p.recordError(location, wrapKustomizationError(location.dir, newOutsideRootError(resolved.name, location.dir)))
	}
	p.job.NeedsRewrite = p.job.NeedsRewrite || resolved.remote || mayBeRemote(resolved.ref)
	if resolved.remote || resolved.role != roleFile {
		p.visitTarget(location, resolved, p.visitDirectory, nil)
	}
	if resolved.role == rolePlugins {
		p.searchPlugins(location, location, resolved)
	}
}

// visitTarget calls visitDir if the target of resolved is a directory, and file, unless nil, if it is a file. For a remote target the
// call is deferred until it is fetched.
func (p *planner) visitTarget(location mountedDir, resolved resolvedReference, visitDir func(mountedDir), file func(input.File)) {
	switch {
	case resolved.remote:
		p.deferred = append(p.deferred, func() {
			switch found, err := p.fetch(resolved.ref, resolved.role); {
			case err != nil:
				p.recordError(location, wrapKustomizationError(location.dir, err))
			case found.file == nil:
				visitDir(found.directory)
			case file != nil:
				file(*found.file)
			}
		})
	case resolved.kind == tree.Dir:
		visitDir(mountedDir{location.mount, resolved.name})
	case resolved.kind == tree.File && file != nil:
		found, err := p.layerBuilders[location.mount].view.File(resolved.name)
		if p.recordError(location, err); err == nil {
			file(found)
		}
	}
}
