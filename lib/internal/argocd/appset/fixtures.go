package appset

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Fixtures contains the data for generators that would query a live service. A
// list is nil if no file declares it. It is immutable.
type Fixtures struct {
	clusters     []settings.Cluster
	decisions    []clusterDecision
	repositories []scmRepository
	pulls        []pullRequest
	plugins      []pluginResponse
}

// FixtureDocument is one YAML document of a fixture file.
type FixtureDocument struct {
	Clusters         []settings.Cluster `json:"clusters"`
	ClusterDecisions []clusterDecision  `json:"clusterDecisions"`
	SCMRepositories  []scmRepository    `json:"scmRepositories"`
	PullRequests     []pullRequest      `json:"pullRequests"`
	Plugins          []pluginResponse   `json:"plugins"`
}

// LoadFixtures merges files, keyed by name. Each contains fixtures, or cluster Secrets as kubectl
// prints them. Unknown fields and incomplete or duplicate entries are errors.
func LoadFixtures(files map[string][]byte) (*Fixtures, error) {
	f := &Fixtures{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := f.load(files[name])
		if err == nil {
			err = f.validate()
		}
		if err != nil {
			return nil, fmt.Errorf("fixture %s: %w", name, err)
		}
	}
	return f, nil
}

// Clusters returns the clusters for [settings.Inputs]. Nil Fixtures have none.
func (f *Fixtures) Clusters() []settings.Cluster {
	if f == nil {
		return nil
	}
	return f.clusters
}

func (f *Fixtures) load(content []byte) error {
	text := transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop))
	documents := k8syaml.NewYAMLReader(bufio.NewReader(text))
	empty := true
	for {
		text, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			text, err = yaml.YAMLToJSONStrict(text)
		}
		var fields map[string]any
		if err == nil && json.Unmarshal(text, &fields) != nil {
			err = errors.New("it is not a map of lists")
		}
		if err == nil && fields["kind"] != nil {
			err = f.addSecrets(fields)
		} else if err == nil {
			err = f.addLists(text)
		}
		if err != nil {
			return err
		}
		empty = empty && len(fields) == 0
	}
	if empty {
		return errors.New("it is empty: it needs clusters, clusterDecisions, scmRepositories, pullRequests or plugins")
	}
	return nil
}

func (f *Fixtures) addSecrets(object map[string]any) error {
	secrets, err := manifest.FromObject(object)
	if err != nil {
		return err
	}
	f.clusters = appendPreservingEmpty(f.clusters, []settings.Cluster{})
	for _, secret := range secrets {
		cluster, err := settings.ClusterFromSecret(secret)
		if err != nil {
			return fmt.Errorf("%s %s is not a cluster: %w", secret.Kind, secret.Name, err)
		}
		f.clusters = append(f.clusters, cluster)
	}
	return nil
}

func (f *Fixtures) addLists(text []byte) error {
	var d FixtureDocument
	if err := json.Unmarshal(text, &d, json.RejectUnknownMembers(true)); err != nil {
		return describeDecodeError(err)
	}
	f.clusters = appendPreservingEmpty(f.clusters, d.Clusters)
	f.decisions = appendPreservingEmpty(f.decisions, d.ClusterDecisions)
	f.repositories = appendPreservingEmpty(f.repositories, d.SCMRepositories)
	f.pulls = appendPreservingEmpty(f.pulls, d.PullRequests)
	f.plugins = appendPreservingEmpty(f.plugins, d.Plugins)
	return nil
}

// describeDecodeError rewrites a JSON decoding error with the field path. The library's own wording is nondeterministic.
func describeDecodeError(err error) error {
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := strings.ReplaceAll(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "/", ".")
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown field %s", field)
	}
	requested := map[reflect.Kind]string{reflect.String: "a string: put it in quotes", reflect.Slice: "a list", reflect.Int64: "a whole number", reflect.Bool: "true or false"}
	if mismatch.GoType != nil && requested[mismatch.GoType.Kind()] != "" {
		return fmt.Errorf("%s must be %s", field, requested[mismatch.GoType.Kind()])
	}
	return fmt.Errorf("%s must be a map", field)
}

// appendPreservingEmpty appends more to list, preserving the difference between an empty and a nil slice.
func appendPreservingEmpty[T any](list, more []T) []T {
	if list == nil {
		return more
	}
	return append(list, more...)
}

// isDeclaredEmpty reports whether list is empty but not nil.
func isDeclaredEmpty[T any](list []T) bool { return list != nil && len(list) == 0 }

func (f *Fixtures) validate() error {
	return errors.Join(
		validateEntries("clusters", "name and server", f.clusters, func(c settings.Cluster) (string, bool) {
			return c.Name, c.Name != "" && c.Server != ""
		}),
		validateEntries("clusterDecisions", "configMapRef, matchKey and decisions", f.decisions, func(d clusterDecision) (string, bool) {
			return fmt.Sprint(d.ConfigMapRef, " ", d.ResourceName, " ", d.Labels), d.ConfigMapRef != "" && d.MatchKey != "" && d.Decisions != nil
		}),
		validateEntries("scmRepositories", "repository, url and branch", f.repositories, func(r scmRepository) (string, bool) {
			return r.URL + " " + r.Branch, r.Repository != "" && r.URL != "" && r.Branch != ""
		}),
		validateEntries("pullRequests", "repository, and number and branch together", f.pulls, func(p pullRequest) (string, bool) {
			return fmt.Sprintf("%s %s/%s#%d", p.Provider, p.Organization, p.Repository, p.Number), p.Repository != "" && (p.Number != 0) == (p.Branch != "")
		}),
		validateEntries("plugins", "configMapRef and outputs", f.plugins, func(p pluginResponse) (string, bool) {
			null := slices.ContainsFunc(p.Outputs, func(output map[string]any) bool { return output == nil })
			return fmt.Sprintf("%s %s", p.ConfigMapRef, marshalCanonical(p.Input)), p.ConfigMapRef != "" && p.Outputs != nil && !null
		}),
	)
}

// validateEntries rejects incomplete and duplicate entries.
func validateEntries[T any](list, required string, entries []T, identify func(T) (identity string, complete bool)) error {
	seen := map[string]bool{}
	for i, entry := range entries {
		identity, complete := identify(entry)
		if !complete {
			return fmt.Errorf("%s.%d needs %s", list, i, required)
		}
		if seen[identity] {
			return fmt.Errorf("%s lists %s twice", list, identity)
		}
		seen[identity] = true
	}
	return nil
}
