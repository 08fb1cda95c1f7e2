package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// helmAnnotationTransformer adds the annotation that exempts inflated objects from the namespace transformer.
const helmAnnotationTransformer = `{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: helm},
annotations: {` + konfig.HelmGeneratedAnnotation + `: "true"}, fieldSpecs: [{path: metadata/annotations, create: true}]}`

// inflateChart renders e and adds its objects to the kustomization as a component. Kustomize processes components at the same stage as
// charts: after the other generators, and before the transformers.
func (l *localizer) inflateChart(e chartEntry) error {
	objects, err := l.renderChart(e)
	if err != nil {
		return fmt.Errorf("chart %s: %w", e.Name, err)
	}
	name := chartPrefix + strconv.Itoa(len(l.charts))
	l.charts = append(l.charts, name)
	l.changeCount++
	l.rewrittenRefs = append(l.rewrittenRefs, name, "chart "+e.Name)
	dir := path.Join(l.dir, name)
	l.files.entries[dir+"/output/objects"] = entry{kind: tree.File, file: input.NewInlineFile("", objects)}
	return errors.Join(
		l.files.addKustomization(dir, types.Kustomization{Kind: types.ComponentKind, Resources: []string{"output"}}),
		l.files.addKustomization(dir+"/output", types.Kustomization{Resources: []string{"objects"}, Transformers: []string{helmAnnotationTransformer}}))
}

// renderChart returns what "helm template" would print for Kustomize.
func (l *localizer) renderChart(e chartEntry) ([]byte, error) {
	key := e.key(l.dir)
	i := slices.IndexFunc(l.job.Charts, func(c Chart) bool { return c.Key == key })
	if i < 0 {
		return nil, &job.UntrackedInputError{Name: path.Join(l.dir, e.chartDir())}
	}
	release := *l.job.Charts[i].Release
	release.Namespace = cmp.Or(e.Namespace, release.Namespace)
	release.Options = helm.Options{IncludeCRDs: e.IncludeCRDs, SkipTests: e.SkipTests, SkipHooks: e.SkipHooks}
	var err error
	if release.Name, err = l.resolveReleaseName(e, release); err != nil {
		return nil, err
	}
	if err := util.ValidateReleaseName(release.Name); err != nil {
		return nil, fmt.Errorf("release name %q: %w", release.Name, err)
	}
	if release.Values, err = e.withInlineValues(release.Values); err != nil {
		return nil, err
	}
	text, output, err := l.helm.Template(&release)
	l.mergeOutput(output)
	return text, err
}

func (b *build) mergeOutput(output job.Output) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	b.output.Warnings = append(b.output.Warnings, output.Warnings...)
	b.output.MissingAPIs = union(b.output.MissingAPIs, output.MissingAPIs)
	b.output.NondeterministicCalls = union(b.output.NondeterministicCalls, output.NondeterministicCalls)
}

// resolveReleaseName returns the release name for e. It renders nameTemplate as a one-template chart, so that its functions are
// sandboxed and deterministic.
func (b *build) resolveReleaseName(e chartEntry, release helm.TemplateJob) (string, error) {
	if e.NameTemplate == "" {
		return cmp.Or(e.ReleaseName, release.Name), nil
	}
	if e.ReleaseName != "" {
		return "", errors.New("releaseName and nameTemplate are both set: remove one")
	}
	release.Values = nil
	release.Chart = input.NewBundle([]input.File{
		input.NewInlineFile("Chart.yaml", []byte("{apiVersion: v2, name: name, version: 1.0.0}")),
		input.NewInlineFile("templates/name.yaml", fmt.Appendf(nil, "apiVersion: v1\nkind: Name\nmetadata:\n  name: {{ tpl %q . | quote }}\n", e.NameTemplate)),
	})
	output, err := b.helm.Render(&release)
	if err != nil {
		return "", fmt.Errorf("nameTemplate: %w", err)
	}
	b.mergeOutput(output)
	return output.Manifests[0].Name, nil
}

// withInlineValues combines valuesInline with the first of the planned files, as valuesMerge says.
func (e chartEntry) withInlineValues(planned []helm.Values) ([]helm.Values, error) {
	if !slices.Contains([]string{"", "merge", "override", "replace"}, e.ValuesMerge) {
		return nil, fmt.Errorf("valuesMerge is %q: use merge, override or replace", e.ValuesMerge)
	}
	values := e.ValuesInline
	if len(values) == 0 {
		return planned, nil
	}
	if !e.replacesValues() {
		var err error
		if values, err = mergeValues(planned[0].File, values, e.ValuesMerge != "merge"); err != nil {
			return nil, fmt.Errorf("merging valuesInline with %s: %w", planned[0].File.Name, err)
		}
		planned = planned[1:]
	}
	text, err := yaml.Marshal(values)
	return append([]helm.Values{{File: input.NewInlineFile("valuesInline", text)}}, planned...), err
}

func mergeValues(file input.File, inline map[string]any, inlineOverrides bool) (map[string]any, error) {
	content, err := file.ReadYAML()
	if err != nil {
		return nil, err
	}
	override, err := kyaml.Parse(string(content))
	if err != nil {
		return nil, err
	}
	base, err := kyaml.FromMap(inline)
	if err != nil {
		return nil, err
	}
	if inlineOverrides {
		override, base = base, override
	}
	merged, err := merge2.Merge(override, base.Copy(), kyaml.MergeOptions{})
	if err != nil {
		return nil, err
	}
	return merged.Map()
}
