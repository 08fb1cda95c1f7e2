package kustomize

import (
	"errors"
	"fmt"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// searchPlugins plans the plugin configurations that resolved refers to from location. consumer is the kustomization that uses the
// plugins.
func (p *planner) searchPlugins(consumer, location mountedDir, resolved resolvedReference) {
	p.job.NeedsRewrite = true
	p.visitTarget(location, resolved, func(location mountedDir) {
		if p.searched[[2]mountedDir{consumer, location}] {
			return
		}
		p.searched[[2]mountedDir{consumer, location}] = true
		f, err := readKustomizationDir(p.layerBuilders[location.mount].view, location.dir)
		if p.recordError(location, err); err != nil {
			return
		}
		if !f.hasOnlyResources() {
			p.listSubtree(consumer, f.file)
		}
		for _, resolved := range f.references {
			if resolved.role == roleResource {
				p.searchPlugins(consumer, location, resolved)
			}
		}
	}, func(file input.File) {
		content, err := file.ReadYAML()
		p.recordError(location, err)
		p.planPlugins(consumer, content)
	})
}

// planPlugins records the files that the plugin configurations in content read.
func (p *planner) planPlugins(consumer mountedDir, content []byte) {
	p.job.NeedsRewrite = true
	objects, _ := parseObjects(content) // The build reports what does not parse.
	for _, config := range decodePluginConfigs(objects) {
		p.newPlanningVisitor(consumer).visitPlugin(config)
		if config.isKSOPS() && !p.flags.pluginsEnabled {
			p.reportMissingFlag(consumer, "KSOPS", "--enable-alpha-plugins")
		}
		if config.builtinKind() != helmGenerator {
			continue
		}
		if entry, err := config.toChartEntry(); err == nil {
			p.planChart(consumer, entry)
		}
	}
}

// listSubtree records every path below location. It is used when the kustomization modifierFile transforms plugin configurations, so
// that their inputs are unknown until the build.
func (p *planner) listSubtree(location mountedDir, modifierFile string) {
	if p.job.Options.Unrestricted && p.job.UntrackedInputsReason == "" {
		p.job.UntrackedInputsReason = fmt.Sprintf("%s builds plugin configurations, which LoadRestrictionsNone lets read any file", modifierFile)
	}
	l := p.layerBuilders[location.mount]
	p.recordError(location, tree.Walk(l.view.Snapshot, location.dir, func(name string, _ tree.Kind) error {
		if _, _, err := l.addPath(name); !errors.Is(err, tree.ErrOutside) {
			return err
		}
		return nil
	}))
}
