// Package config parses .drydock.yaml, which declares environments and defaults, and
// the plugin policy. Neither file can enable a safety flag.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// FileName is the name of the configuration file.
const FileName = ".drydock.yaml"

// Config is the content of .drydock.yaml. Its paths are relative to the file's directory.
type Config struct {
	// File is the path of the file, or empty where there is none.
	File string `yaml:"-"`
	tree tree.Tree

	// Environments replace inference.
	Environments map[string]Environment `yaml:"environments,omitempty"`
	// Target contains the defaults for every environment.
	Target `yaml:",inline"`
	// Aliases are other URLs of this repository.
	Aliases         []string `yaml:"aliases,omitempty"`
	FollowRevisions []string `yaml:"followRevisions,omitempty"`
	// Exclude, Diff and Diagnostics are read from the baseline of a diff, so that a change cannot hide itself.
	Exclude     []string    `yaml:"exclude,omitempty"`
	Diff        Diff        `yaml:"diff,omitempty"`
	Diagnostics Diagnostics `yaml:"diagnostics,omitempty"`
}

// Environment is one fleet.
type Environment struct {
	Entries []Entry `yaml:"entries"`
	Target  `yaml:",inline"`
}

// Target describes the Argo CD and the clusters that a fleet is rendered for.
type Target struct {
	ArgoCDVersion   string   `yaml:"argocdVersion,omitempty"`
	ArgoCDNamespace string   `yaml:"argocdNamespace,omitempty"`
	KubeVersion     string   `yaml:"kubeVersion,omitempty"`
	APIVersions     []string `yaml:"apiVersions,omitempty"`
	// Fixtures are files that supply the data of ApplicationSet generators that query a live service.
	Fixtures []string `yaml:"fixtures,omitempty"`
}

// Diff contains defaults for the flags of drydock-diff.
type Diff struct {
	StripAttrs  []string `yaml:"stripAttrs,omitempty"`
	SkipKinds   []string `yaml:"skipKinds,omitempty"`
	SkipCRDs    bool     `yaml:"skipCRDs,omitempty"`
	SkipSecrets bool     `yaml:"skipSecrets,omitempty"`
	FailOn      []string `yaml:"failOn,omitempty"`
}

// Diagnostics lists the codes to drop, and those to report as errors.
type Diagnostics struct {
	Ignore []Code `yaml:"ignore,omitempty"`
	Raise  []Code `yaml:"raise,omitempty"`
}

// Code is a diagnostic code that is known to exist.
type Code fleet.Code

// UnmarshalYAML rejects a code that is unknown or cannot be ignored or raised.
func (c *Code) UnmarshalYAML(node *yaml.Node) error {
	if _, known := fleet.Code(node.Value).Info(); !known {
		return fmt.Errorf("line %d: %q is not a diagnostic code; docs/diagnostics.md lists them", node.Line, node.Value)
	}
	if !fleet.Code(node.Value).IsConfigurable() {
		return fmt.Errorf("line %d: %s reports an incomplete result, and cannot be ignored or raised", node.Line, node.Value)
	}
	*c = Code(node.Value)
	return nil
}

// Dir returns the directory that the paths in c are relative to.
func (c *Config) Dir() string {
	return path.Dir(c.File)
}

// ReadFile reads a file that the configuration names, from the tree that it is in.
func (c *Config) ReadFile(name string) ([]byte, error) {
	resolved, err := tree.Resolve(c.tree, path.Join(c.Dir(), name))
	if err != nil {
		return nil, err
	}
	content, err := c.tree.ReadFile(resolved.Name)
	return content, cmp.Or(err, manifest.CheckAliases(content))
}

// WithoutPolicy returns a copy of c without Exclude, Diff and Diagnostics, for a baseline that has no configuration file.
func (c *Config) WithoutPolicy() *Config {
	result := *c
	result.Exclude, result.Diff, result.Diagnostics = nil, Diff{}, Diagnostics{}
	return &result
}

// Load reads the file in dir or, failing that, at the root. Without one, it returns the zero Config.
func Load(t tree.Tree, dir string) (*Config, error) {
	for _, name := range []string{path.Join(dir, FileName), FileName} {
		c := &Config{File: name, tree: t}
		text, err := c.ReadFile(FileName)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = c.parse(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return c, nil
	}
	return &Config{}, nil
}

// decodeStrict reads one YAML document, and rejects unknown fields.
func decodeStrict(text []byte, target any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(target); err != nil && !errors.Is(err, io.EOF) {
		return simplifyDecodeError(err)
	}
	for {
		var extra yaml.Node
		err := decoder.Decode(&extra)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if extra.Content[0].ShortTag() != "!!null" {
			return fmt.Errorf("line %d: a second document; the file must contain only one", extra.Line)
		}
	}
}

func (c *Config) parse(text []byte) error {
	if err := decodeStrict(text, c); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Environments)) {
		if len(c.Environments[name].Entries) == 0 {
			return fmt.Errorf("environment %q has no entries", name)
		}
	}
	return nil
}

// simplifyDecodeError returns the first YAML type error in err, with Go type names replaced by YAML terms.
func simplifyDecodeError(err error) error {
	mismatch, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return err
	}
	message := regexp.MustCompile(`field (\S+) not found in type .*`).ReplaceAllString(mismatch.Errors[0], `unknown field "$1"`)
	for _, rewrite := range [][2]string{{`\[\].*`, "a list"}, {`(map\[|config\.).*`, "a mapping"}, {`string`, "text"}, {`bool`, "true or false"}, {`uint32`, "a number of bytes below 4 GiB"}} {
		message = regexp.MustCompile(`cannot unmarshal .* into `+rewrite[0]).ReplaceAllString(message, "expected "+rewrite[1])
	}
	return errors.New(message)
}

// Marshal returns the file's text.
func (c *Config) Marshal() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(c)
	err = errors.Join(err, encoder.Close())
	return text.Bytes(), err
}
