package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const helmGenerator = "HelmChartInflationGenerator"

// Chart is the planned Helm release for a chart that a kustomization inflates.
type Chart struct {
	// Key is the toChartEntry.key of the entries that use Release.
	Key string
	// Release has the values file first, and then the additional ones.
	Release *helm.TemplateJob
}

// toChartEntry is an entry of helmCharts, or the configuration of the plugin behind that field.
type chartEntry struct {
	types.HelmGlobals
	types.HelmChart
}

func listChartEntries(k *types.Kustomization) []chartEntry {
	var entries []chartEntry
	for _, chart := range k.HelmCharts {
		entries = append(entries, chartEntry{*cmp.Or(k.HelmGlobals, &types.HelmGlobals{}), chart})
	}
	return entries
}

func (c pluginConfig) toChartEntry() (entry chartEntry, err error) {
	text, err := json.Marshal(c)
	if err != nil {
		return entry, err
	}
	err = yaml.Unmarshal(text, &entry)
	return entry, err
}

// key encodes every field of e that affects planning. dir is the mounted directory of its kustomization.
func (e chartEntry) key(dir string) string {
	return fmt.Sprintf("%q", []any{dir, e.chartDir(), e.Repo, e.version(), e.valuesFiles(), e.KubeVersion, e.ApiVersions})
}

// chartDir returns the directory in which Kustomize looks for the chart, and into which it would extract it.
func (e chartEntry) chartDir() string {
	chartDir := cmp.Or(e.ChartHome, types.HelmDefaultHome)
	if e.Version != "" && e.Repo != "" {
		chartDir = path.Join(chartDir, e.Name+"-"+e.Version)
	}
	return path.Join(chartDir, e.Name)
}

func (e chartEntry) version() string {
	if e.Devel {
		return cmp.Or(e.Version, ">0.0.0-0")
	}
	return cmp.Or(e.Version, "*")
}

// valuesFiles returns the values files of e, without the primary one if valuesInline replaces it.
func (e chartEntry) valuesFiles() []string {
	if e.replacesValues() {
		return e.AdditionalValuesFiles
	}
	return append([]string{cmp.Or(e.ValuesFile, path.Join(e.chartDir(), "values.yaml"))}, e.AdditionalValuesFiles...)
}

func (e chartEntry) replacesValues() bool {
	return len(e.ValuesInline) > 0 && e.ValuesMerge == "replace"
}

// planChart records the local files of e and plans its release. Planning is deferred if the chart must be fetched.
func (p *planner) planChart(location mountedDir, e chartEntry) {
	p.job.NeedsRewrite = true
	if !p.flags.helmEnabled && !p.flags.pluginsEnabled {
		p.reportMissingFlag(location, "chart "+e.Name, "--enable-helm")
	}
	chartDir := p.resolveReference(location, "./"+e.chartDir(), roleFile)
	if path.IsAbs(e.chartDir()) {
		p.recordError(location, wrapKustomizationError(location.dir, fmt.Errorf("chartHome %s %w", e.ChartHome, tree.ErrOutside)))
	}
	var values []resolvedReference
	for _, ref := range e.valuesFiles() {
		resolved := p.resolveReference(location, ref, roleFile)
		if !resolved.remote && !tree.IsWithin(location.dir, resolved.name) && (location.mount > 0 || !p.flags.Unrestricted) {
			p.reportMissingFlag(location, "chart "+e.Name, "--load-restrictor LoadRestrictionsNone, to read "+resolved.name)
		}
		values = append(values, resolved)
	}
	plan := func() {
		release, err := p.planRelease(location, e, chartDir, values)
		if err != nil {
			p.recordError(location, wrapKustomizationError(location.dir, fmt.Errorf("chart %s: %w", e.Name, err)))
		}
		p.job.Charts = append(p.job.Charts, Chart{e.key(mountPath(location.mount, location.dir)), release})
	}
	// A local chart comes first, so that its files are listed even if a fetch fails.
	if chartDir.kind == tree.Dir {
		plan()
	} else {
		p.deferred = append(p.deferred, plan)
	}
}

func (p *planner) planRelease(location mountedDir, e chartEntry, chartDir resolvedReference, values []resolvedReference) (*helm.TemplateJob, error) {
	local := p.layerBuilders[location.mount].view
	chart, dir := local, chartDir.name
	switch {
	case e.Name == "":
		return nil, errors.New("chart name cannot be empty")
	case chartDir.kind == tree.Dir:
	case e.Repo == "":
		return nil, fmt.Errorf("no repo specified for pull, no chart found at '%s'", chartDir.name)
	default:
		var err error
		if chart, err = local.ReadSet.Chart(p.ctx, e.Repo, e.Name, e.version(), false); err != nil {
			return nil, err
		}
		dir = "."
	}
	release, err := helm.PlanRelease(p.ctx, chart, dir, p.resolveCapabilities(e))
	if err != nil {
		return nil, err
	}
	for _, resolved := range values {
		var file input.File
		switch inChart, ok := strings.CutPrefix(resolved.name, chartDir.name+"/"); {
		case resolved.remote:
			var found fetchResult
			if found, err = p.fetch(resolved.ref, roleFile); err == nil {
				file = *found.file
			}
		case ok:
			file, err = chart.File(path.Join(dir, inChart))
		default:
			file, err = local.File(resolved.name)
		}
		if err != nil {
			return nil, err
		}
		release.Values = append(release.Values, helm.Values{File: file})
	}
	return release, nil
}

// resolveCapabilities returns the Kubernetes version and APIs for e. The entry has precedence over the source, and the source over the
// destination. Argo CD's parseKustomizeBuildOptions passes the last two only with --enable-helm.
func (p *planner) resolveCapabilities(e chartEntry) helm.Release {
	r := helm.Release{KubeVersion: e.KubeVersion, APIVersions: e.ApiVersions, Target: p.source.Target}
	if p.flags.pluginsEnabled && !p.flags.helmEnabled {
		r.Target.KubeVersion, r.Target.APIVersions, r.Target.InferAPIs = "", nil, false
	} else if options := p.source.Spec.Kustomize; options != nil {
		r.Target.KubeVersion = cmp.Or(options.KubeVersion, r.Target.KubeVersion)
		if len(options.APIVersions) > 0 {
			r.Target.APIVersions, r.Target.InferAPIs = options.APIVersions, false
		}
	}
	r.Target.KubeVersion = cmp.Or(r.Target.KubeVersion, p.flags.kubeVersion)
	r.Target.APIVersions = slices.Concat(p.flags.apiVersions, r.Target.APIVersions)
	return r
}
