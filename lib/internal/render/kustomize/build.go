package kustomize

import (
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Builder renders jobs. It is safe for concurrent use.
type Builder struct {
	helm   *helm.Engine
	parser *manifest.Parser
	// schemas caches parsed CRD schemas by token.
	schemas memo.Budgeted[string, map[string]any]
}

// NewBuilder returns a Builder that inflates charts with engine.
func NewBuilder(engine *helm.Engine, parser *manifest.Parser) *Builder {
	return &Builder{helm: engine, parser: parser, schemas: memo.Budgeted[string, map[string]any]{Budget: maxSchemaCacheBytes}}
}

// build is the state of one render.
type build struct {
	*Builder
	job    *BuildJob
	files  *filesystem
	output job.Output
	// rewrittenRefs contains pairs of a rewritten reference and its original.
	rewrittenRefs []string
	// inProgress contains the plugin configuration directories that are being built, for cycle detection.
	inProgress map[string]bool
	// inheritedNamespaces maps a directory to a stack of the namespaces of the kustomizations that will load it. The build is depth
	// first, so the top applies to the next load.
	inheritedNamespaces map[string][]string
}

// Render builds a job. Kustomize writes its warnings about deprecated fields to standard error.
func (b *Builder) Render(j *BuildJob) (job.Output, error) {
	defer acquireSchema(j.HasCustomSchema, j.HasPatches || j.NeedsRewrite)()
	schemas := newSchemaExtractor()
	output, err := b.buildWithFilter(j, schemas.extractSchemas)
	if err == nil && schemas.restoreSchemas(output.Manifests, &b.schemas) || err != nil && !schemas.mayHaveCaused(err) {
		return output, err
	}
	return b.buildWithFilter(j, func(content []byte) []byte { return content })
}

// buildWithFilter builds a job, with each file passed through filter.
func (b *Builder) buildWithFilter(j *BuildJob, filter func([]byte) []byte) (job.Output, error) {
	run := &build{Builder: b, job: j, files: newFilesystem(j.Mounts, filter)}
	if j.NeedsRewrite {
		run.files.prepare = run.localize
		run.inProgress, run.inheritedNamespaces = map[string]bool{}, map[string][]string{}
	}
	manifests, err := run.buildManifests()
	if err != nil {
		return run.output, run.translateError(err)
	}
	run.output.Manifests = manifests
	return run.output, nil
}

func (b *build) buildManifests() (manifests []manifest.Manifest, err error) {
	// Kustomize panics on some input, such as an openapi file that does not parse.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	root := mountPath(0, b.job.Mounts[0].Dir)
	if err := b.applyEdits(root); err != nil {
		return nil, err
	}
	objects, err := b.runKustomizer(root, b.job.Options)
	if err != nil {
		return nil, err
	}
	if len(b.rewrittenRefs) > 0 {
		if err := b.restoreOrigins(objects); err != nil {
			return nil, err
		}
	}
	if b.job.Options.ManagedByLabel || b.job.HasBuildMetadata {
		if err := correctManagedByLabels(objects); err != nil {
			return nil, err
		}
	}
	return toManifests(objects.Resources(), b.parser)
}

func (b *build) runKustomizer(dir string, options Options) (resmap.ResMap, error) {
	objects, err := krusty.MakeKustomizer(options.toKrustyOptions()).Run(b.files, dir)
	if b.files.firstErr != nil {
		return nil, b.files.firstErr
	}
	return objects, err
}

// applyEdits applies job.Edits to the kustomization in root. A missing kustomization is reported by the build.
func (b *build) applyEdits(root string) error {
	if b.job.Edits.isEmpty() {
		return nil
	}
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name, found, _ := b.files.resolvePath(path.Join(root, base))
		if found.kind != tree.File {
			continue
		}
		content, err := found.file.Read()
		if err != nil {
			return err
		}
		if content, err = b.job.Edits.apply(base, content); err != nil {
			return err
		}
		b.files.entries[name] = entry{kind: tree.File, file: input.NewInlineFile(name, content)}
	}
	return nil
}
