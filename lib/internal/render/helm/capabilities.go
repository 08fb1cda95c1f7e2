package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// apiTracker contains the APIs of one release's cluster, and records how templates query them.
type apiTracker struct {
	job  *TemplateJob
	list apiList
	// accessCount counts evaluations of .Capabilities.APIVersions, and queryCount counts calls of Has.
	accessCount, queryCount int
	missing                 map[string]bool
}

// apiList is the type of .Capabilities.APIVersions. Templates need a plain list of strings, so its apiTracker is stored beyond its
// length, at index cap-1.
type apiList []any

// Has reports whether the cluster serves an API.
func (l apiList) Has(api string) bool {
	found := slices.Contains(l, any(api))
	if cap(l) > 0 {
		if set, ok := l[:cap(l)][cap(l)-1].(*apiTracker); ok {
			set.queryCount++
			if !found {
				set.missing[api] = true
			}
		}
	}
	return found
}

func (s *apiTracker) getList() apiList {
	s.accessCount++
	if s.list != nil {
		return s.list
	}
	// "helm template" appends the values of --api-versions to its default list.
	names := slices.Sorted(slices.Values(getDialect(s.job.HelmMajor).defaultAPIs()))
	if s.job.InferAPIs {
		names = append(names, kube.ListBuiltinAPIs(s.job.KubeVersion)...)
	}
	for _, argument := range s.job.APIVersions {
		names = append(names, strings.Split(argument, ",")...)
	}
	s.list, s.missing = make(apiList, len(names)+1), map[string]bool{}
	for i, name := range names {
		s.list[i] = name
	}
	s.list[len(names)] = s
	s.list = s.list[:len(names)]
	return s.list
}

// listMissingAPIs returns [job.Output.MissingAPIs]. The counters detect most uses of the whole list; usesWholeList covers charts that
// assign it to a variable.
func (s *apiTracker) listMissingAPIs(usesWholeList bool) []string {
	if !s.job.InferAPIs || s.accessCount == 0 {
		return nil
	}
	if usesWholeList || s.accessCount != s.queryCount {
		s.missing[job.AllAPIs] = true
	}
	return slices.Sorted(maps.Keys(s.missing))
}

// usesWholeAPIList reports whether template references .APIVersions other than as .APIVersions.Has.
func usesWholeAPIList(template []byte) bool {
	return bytes.Count(template, []byte(".APIVersions")) > bytes.Count(template, []byte(".APIVersions.Has"))
}

// capabilities is .Capabilities, with the version types of either Helm.
type capabilities[K, H any] struct {
	KubeVersion K
	HelmVersion H
	apis        *apiTracker
}

func newCapabilities[K, H any](kubeVersion K, apis *apiTracker, helmVersion H) any {
	return &capabilities[K, H]{kubeVersion, helmVersion, apis}
}

// APIVersions replaces Helm's field of that name with a method, so that accesses can be counted.
func (c *capabilities[K, H]) APIVersions() apiList { return c.apis.getList() }

// Immutable tells deepCopy to share the value.
func (c *capabilities[K, H]) Immutable() {}

func (c *capabilities[K, H]) String() string { return fmt.Sprint(c.toStruct()) }

func (c *capabilities[K, H]) MarshalJSON() ([]byte, error) { return json.Marshal(c.toStruct()) }

// MarshalYAML is needed by toYamlPretty, which does not use MarshalJSON.
func (c *capabilities[K, H]) MarshalYAML() (any, error) { return c.toStruct(), nil }

func (c *capabilities[K, H]) toStruct() any {
	return &struct {
		KubeVersion K
		APIVersions apiList
		HelmVersion H
	}{c.KubeVersion, c.apis.getList(), c.HelmVersion}
}
