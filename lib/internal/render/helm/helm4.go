package helm

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	anychart "helm.sh/helm/v4/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/chart/v2/util"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
)

type helm4 struct{}

func (helm4) load(files []*archive.BufferedFile) (loadedChart, error) {
	root, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if version := root.Metadata.APIVersion; version != chart.APIVersionV1 && version != chart.APIVersionV2 {
		return nil, fmt.Errorf("the apiVersion %q in Chart.yaml is not one that Helm installs", version)
	}
	sortSubcharts(root, func(c *chart.Chart) subchartSortKey {
		return subchartSortKey{c.Name(), c.Metadata.Version, mapSlice(c.Raw, func(f *common.File) []byte { return f.Data })}
	})
	return chart4{root}, nil
}

func (helm4) readValues(text []byte) (map[string]any, error) {
	return loader.LoadValues(bytes.NewReader(text))
}

func (helm4) wrapValues(values map[string]any) any { return common.Values(values) }
func (helm4) defaultAPIs() []string                { return common.DefaultVersionSet }
func (helm4) installOrder() []string               { return releaseutil.InstallOrder }

func (helm4) buildCapabilities(kubeVersion string, apis *apiTracker) (any, error) {
	version, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return nil, err
	}
	return newCapabilities(*version, apis, common.DefaultCapabilities.HelmVersion), nil
}

// splitDocuments mirrors Helm 4's SplitManifests: it splits at each line that starts with "---", and keeps trailing whitespace.
func (helm4) splitDocuments(text string) []string {
	var documents []string
	rest := strings.TrimPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), "---")
	for rest != "" {
		document := rest
		if end := indexSeparator(rest); end >= 0 {
			document, rest = rest[:end+1], rest[end+len("\n---"):]
		} else {
			rest = ""
		}
		if document = strings.TrimLeftFunc(document, unicode.IsSpace); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

type chart4 struct{ root *chart.Chart }

func (c chart4) configure(values map[string]any) (*configuredChart, error) {
	root := cloneHelm4Chart(c.root)
	if err := util.ProcessDependencies(root, values); err != nil {
		return nil, err
	}
	values, err := commonutil.CoalesceValues(root, values)
	return &configuredChart{root, values, getHelm4Metadata}, err
}

// cloneHelm4Chart copies the fields that util.ProcessDependencies mutates.
func cloneHelm4Chart(original *chart.Chart) *chart.Chart {
	c := shallowCopy(original)
	c.Metadata = shallowCopy(c.Metadata)
	c.Metadata.Dependencies = mapSlice(c.Metadata.Dependencies, shallowCopy)
	c.SetDependencies(mapSlice(c.Dependencies(), cloneHelm4Chart)...)
	return c
}

func getHelm4Metadata(c *chart.Chart) any {
	accessor, _ := anychart.NewAccessor(c) // It rejects only other types.
	metadata := accessor.MetadataAsMap()
	metadata["IsRoot"] = c.IsRoot()
	return metadata
}
