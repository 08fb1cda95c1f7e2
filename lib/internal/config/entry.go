package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"go.yaml.in/yaml/v3"
	kubejson "sigs.k8s.io/json"
)

// Entry is a root of an environment: a path, as for --entry, or an Application source to render.
type Entry struct {
	Path string
	// Source reads this repository unless it has a repoURL.
	Source *v1alpha1.ApplicationSource
}

func (e Entry) String() string {
	if e.Source == nil {
		return e.Path
	}
	name := cmp.Or(e.Source.Chart, e.Source.Path)
	if helm := e.Source.Helm; helm != nil && len(helm.ValueFiles) > 0 {
		name += " with " + strings.Join(helm.ValueFiles, ", ")
	}
	return name
}

// UnmarshalYAML reads a path or a source.
func (e *Entry) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&e.Path)
	}
	if err := e.decodeSource(node); err != nil {
		return fmt.Errorf("line %d: an entry is a path or an Application source: %w", node.Line, err)
	}
	return nil
}

func (e *Entry) decodeSource(node *yaml.Node) error {
	var fields map[string]any
	if node.Kind != yaml.MappingNode {
		return errors.New("found a list")
	}
	if err := node.Decode(&fields); err != nil {
		return err
	}
	encoded, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	e.Source = &v1alpha1.ApplicationSource{}
	unknown, err := kubejson.UnmarshalStrict(encoded, e.Source)
	if err = errors.Join(append(unknown, err)...); err == nil && e.Source.Path == "" && e.Source.Chart == "" {
		return errors.New("it needs a path or a chart")
	}
	return err
}

// MarshalYAML writes what UnmarshalYAML reads.
func (e Entry) MarshalYAML() (any, error) {
	if e.Source == nil {
		return e.Path, nil
	}
	encoded, err := json.Marshal(e.Source)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = json.Unmarshal(encoded, &fields)
	if e.Source.RepoURL == "" {
		delete(fields, "repoURL")
	}
	return fields, err
}
