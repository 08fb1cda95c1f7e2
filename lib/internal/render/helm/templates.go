package helm

import (
	"cmp"
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// executeTemplates executes the templates of a release in a session of its chart.
func (e *Engine) executeTemplates(j *TemplateJob, release *configuredChart) ([]renderedFile, job.Output, error) {
	key := sessionKey{chartKey: chartKey{j.Chart.Digest, j.HelmMajor}, realValues: j.RealValues}
	for c := range walkCharts(release.root) {
		key.enabledCharts += c.ChartFullPath() + " " + c.Metadata.Version + "\n"
	}
	apis := &apiTracker{job: j}
	rootScope, err := buildRootScope(j, release, apis)
	if err != nil {
		return nil, job.Output{}, err
	}
	s := e.sessions.acquire(key)
	if s == nil {
		if s, err = e.startSession(key, release.root); err != nil {
			return nil, job.Output{}, err
		}
	}
	scopes := scopeBuilder{getDialect(j.HelmMajor), release.chartMetadata, s.filesType, map[string]*templateCall{}}
	scopes.addChart(release.root, rootScope)
	calls := scopes.sortCalls()
	s.functions.AlternateSeed = j.AlternateSeed
	err = s.run(calls)
	output := job.Output{MissingAPIs: apis.listMissingAPIs(s.usesWholeAPIList), NondeterministicCalls: s.functions.Reset()}
	if err != nil {
		// An error from a session refers to driverTemplate, and may be specific to the session.
		return e.executeWithoutSession(j, s.usesWholeAPIList)
	}
	e.sessions.release(s)
	return mapSlice(calls, func(c *templateCall) renderedFile { return renderedFile{c.Name, c.text} }), output, nil
}

// executeWithoutSession executes the templates of j with one call of Helm's engine.
func (e *Engine) executeWithoutSession(j *TemplateJob, usesWholeAPIList bool) ([]renderedFile, job.Output, error) {
	release, err := e.configureRelease(j)
	if err != nil {
		return nil, job.Output{}, err
	}
	apis := &apiTracker{job: j}
	rootScope, err := buildRootScope(j, release, apis)
	if err != nil {
		return nil, job.Output{}, err
	}
	functions := e.functions.NewSet(j.HelmMajor, j.RealValues)
	functions.AlternateSeed = j.AlternateSeed
	texts, err := engine.Engine{CustomTemplateFuncs: functions.Map()}.RenderWithContext(context.Background(), release.root, rootScope)
	var files []renderedFile
	for name, text := range texts {
		files = append(files, renderedFile{name, text})
	}
	return files, job.Output{MissingAPIs: apis.listMissingAPIs(usesWholeAPIList), NondeterministicCalls: functions.Reset()}, err
}

func buildRootScope(j *TemplateJob, release *configuredChart, apis *apiTracker) (common.Values, error) {
	capabilities, err := getDialect(j.HelmMajor).buildCapabilities(j.KubeVersion, apis)
	return common.Values{
		"Values":       common.Values(release.values),
		"Capabilities": capabilities,
		"Release": map[string]any{
			"Name": j.Name, "Namespace": j.Namespace, "Service": "Helm",
			"Revision": 1, "IsInstall": true, "IsUpgrade": false,
		},
	}, err
}

// scopeBuilder builds the scope (the value of dot) for each template file of a release, as Helm's engine.recAllTpls does.
type scopeBuilder struct {
	dialect       dialect
	chartMetadata func(*chart.Chart) any
	filesType     reflect.Type
	calls         map[string]*templateCall
}

// addChart registers the templates of c and its subcharts, and returns the scope of c. The values in parentScope must not be wrapped
// by wrapValues yet.
func (s scopeBuilder) addChart(c *chart.Chart, parentScope common.Values) map[string]any {
	valuesPath := "Values"
	if !c.IsRoot() {
		valuesPath += "." + c.Name()
	}
	values, err := parentScope.Table(valuesPath)
	if err != nil {
		values = common.Values{}
	}
	files := make(map[string][]byte, len(c.Files))
	for _, file := range c.Files {
		files[file.Name] = file.Data
	}
	subcharts := map[string]any{}
	scope := map[string]any{
		"Values":       values,
		"Release":      parentScope["Release"],
		"Capabilities": parentScope["Capabilities"],
		"Chart":        s.chartMetadata(c),
		"Files":        reflect.ValueOf(files).Convert(s.filesType).Interface(),
		"Subcharts":    subcharts,
	}
	for _, sub := range c.Dependencies() {
		subcharts[sub.Name()] = s.addChart(sub, scope)
	}
	scope["Values"] = s.dialect.wrapValues(values)
	if c.Metadata.Type != "library" {
		chartDir := c.ChartFullPath()
		basePath := path.Join(chartDir, "templates")
		for _, template := range c.Templates {
			if name := path.Join(chartDir, template.Name); !strings.HasPrefix(path.Base(name), "_") {
				s.calls[name] = &templateCall{Name: name, Scope: scope, basePath: basePath}
			}
		}
	}
	return scope
}

// sortCalls returns the calls in the order of Helm's engine.sortTemplates: deepest path first, then descending name. The order is
// observable if templates mutate values.
func (s scopeBuilder) sortCalls() []*templateCall {
	return slices.SortedFunc(maps.Values(s.calls), func(a, b *templateCall) int {
		return cmp.Or(cmp.Compare(strings.Count(b.Name, "/"), strings.Count(a.Name, "/")), strings.Compare(b.Name, a.Name))
	})
}
