package helm

import (
	"fmt"
	"strings"

	v3 "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

type helm3 struct{}

func (helm3) load(files []*archive.BufferedFile) (loadedChart, error) {
	for _, f := range files {
		if int64(len(f.Data)) > loader.MaxDecompressedFileSize {
			return nil, fmt.Errorf("%s is larger than Helm 3's limit of %d bytes", f.Name, loader.MaxDecompressedFileSize)
		}
	}
	root, err := loader.LoadFiles(mapSlice(files, func(f *archive.BufferedFile) *loader.BufferedFile {
		return &loader.BufferedFile{Name: f.Name, Data: f.Data}
	}))
	if err != nil {
		return nil, err
	}
	sortSubcharts(root, func(c *v3.Chart) subchartSortKey {
		return subchartSortKey{c.Name(), c.Metadata.Version, mapSlice(c.Raw, func(f *v3.File) []byte { return f.Data })}
	})
	return chart3{root}, nil
}

func (helm3) readValues(text []byte) (map[string]any, error) { return chartutil.ReadValues(text) }
func (helm3) wrapValues(values map[string]any) any           { return chartutil.Values(values) }
func (helm3) defaultAPIs() []string                          { return chartutil.DefaultVersionSet }
func (helm3) installOrder() []string                         { return releaseutil.InstallOrder }

func (helm3) buildCapabilities(kubeVersion string, apis *apiTracker) (any, error) {
	version, err := chartutil.ParseKubeVersion(kubeVersion)
	if err != nil {
		return nil, err
	}
	return newCapabilities(*version, apis, chartutil.DefaultCapabilities.HelmVersion), nil
}

// splitDocuments mirrors Helm 3's SplitManifests: it splits at each line that starts with "---", except directly after another
// separator, and trims each document.
func (helm3) splitDocuments(text string) []string {
	const space = " \t\n\f\r"
	var documents []string
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(text), "---"), space)
	for rest != "" {
		document := rest
		if end := indexSeparator(rest); end >= 0 {
			document, rest = rest[:end], strings.TrimLeft(rest[end+len("\n---"):], space)
		} else {
			rest = ""
		}
		documents = append(documents, strings.TrimSpace(document))
	}
	return documents
}

type chart3 struct{ root *v3.Chart }

func (c chart3) configure(values map[string]any) (*configuredChart, error) {
	root := cloneHelm3Chart(c.root)
	if err := chartutil.ProcessDependenciesWithMerge(root, values); err != nil {
		return nil, err
	}
	values, err := chartutil.CoalesceValues(root, values)
	originals := map[*chart.Chart]*v3.Chart{}
	metadata := func(c *chart.Chart) any {
		return struct {
			v3.Metadata
			IsRoot bool
		}{*originals[c].Metadata, c.IsRoot()}
	}
	return &configuredChart{convertToHelm4Chart(root, originals), values, metadata}, err
}

// cloneHelm3Chart copies the fields that chartutil.ProcessDependenciesWithMerge mutates.
func cloneHelm3Chart(original *v3.Chart) *v3.Chart {
	c := shallowCopy(original)
	c.Metadata = shallowCopy(c.Metadata)
	c.Metadata.Dependencies = mapSlice(c.Metadata.Dependencies, shallowCopy)
	c.SetDependencies(mapSlice(c.Dependencies(), cloneHelm3Chart)...)
	return c
}

// convertToHelm4Chart converts original for Helm 4's engine, and maps each converted chart to its source in originals.
func convertToHelm4Chart(original *v3.Chart, originals map[*chart.Chart]*v3.Chart) *chart.Chart {
	file := func(f *v3.File) *common.File { return &common.File{Name: f.Name, Data: f.Data} }
	m := original.Metadata
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: m.Name, Version: m.Version, AppVersion: m.AppVersion, KubeVersion: m.KubeVersion, Type: m.Type},
		Templates: mapSlice(original.Templates, file),
		Files:     mapSlice(original.Files, file),
		Schema:    original.Schema,
	}
	originals[c] = original
	for _, sub := range original.Dependencies() {
		c.AddDependency(convertToHelm4Chart(sub, originals))
	}
	return c
}
