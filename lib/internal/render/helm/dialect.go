package helm

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// dialect abstracts the differences between Helm 3 and Helm 4.
type dialect interface {
	load(files []*archive.BufferedFile) (loadedChart, error)
	readValues(text []byte) (map[string]any, error)
	// wrapValues converts values to the Values type that templates receive.
	wrapValues(values map[string]any) any
	buildCapabilities(kubeVersion string, apis *apiTracker) (any, error)
	defaultAPIs() []string
	// splitDocuments splits a rendered file into YAML documents, as Helm's SplitManifests does.
	splitDocuments(text string) []string
	installOrder() []string
}

func getDialect(major int) dialect {
	if major == 3 {
		return helm3{}
	}
	return helm4{}
}

// loadedChart is an immutable chart that releases share.
type loadedChart interface {
	// configure returns the chart with the subcharts that values enables, and values coalesced with the charts' defaults.
	configure(values map[string]any) (*configuredChart, error)
}

// configuredChart is a chart with the dependencies and values of one release.
type configuredChart struct {
	root   *chart.Chart
	values map[string]any
	// chartMetadata returns the value of .Chart for a chart or subchart.
	chartMetadata func(*chart.Chart) any
}

// subchartSortKey orders subcharts, which Helm's loaders return in map order.
type subchartSortKey struct {
	name, version string
	content       [][]byte
}

func (a subchartSortKey) compare(b subchartSortKey) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.version, b.version), slices.CompareFunc(a.content, b.content, bytes.Compare))
}

// mapSlice applies f to each element of list. It returns nil for nil, which Helm distinguishes from an empty slice.
func mapSlice[T, U any](list []T, f func(T) U) []U {
	if list == nil {
		return nil
	}
	results := make([]U, len(list))
	for i, element := range list {
		results[i] = f(element)
	}
	return results
}

func shallowCopy[T any](p *T) *T {
	return new(*p)
}

func sortSubcharts[C interface{ Dependencies() []C }](c C, identify func(C) subchartSortKey) {
	slices.SortFunc(c.Dependencies(), func(a, b C) int { return identify(a).compare(identify(b)) })
	for _, sub := range c.Dependencies() {
		sortSubcharts(sub, identify)
	}
}

// indexSeparator returns the index of the first "\n---" in text, or -1. It searches for the dashes, which are rarer than newlines.
func indexSeparator(text string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], "---")
		if i < 0 {
			return -1
		}
		if from += i; from > 0 && text[from-1] == '\n' {
			return from - 1
		}
		from++
	}
}
