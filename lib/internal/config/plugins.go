package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// PluginPolicyName is where a repository keeps its [PluginPolicy].
const PluginPolicyName = ".drydock/plugins.yaml"

// PluginPolicy defines how each config management plugin is rendered. Whether its
// commands may run depends on where the policy was loaded from.
type PluginPolicy struct {
	// Plugins are keyed by spec.source.plugin.name.
	Plugins map[string]Plugin `yaml:"plugins"`
}

// Engine is a way to render a plugin's sources.
type Engine string

// The engines. Only Exec runs a executable.
const (
	NativeKustomize Engine = "native-kustomize"
	AVPCompat       Engine = "avp-compat"
	Exec            Engine = "exec"
)

// Plugin is one entry of a policy.
type Plugin struct {
	Engine Engine `yaml:"engine"`
	// BuildOptions are flags of "kustomize build", in place of those of argocd-cm. Exec has none.
	BuildOptions string `yaml:"buildOptions"`
	Allow        Allow  `yaml:"allow"`

	// The rest is for Exec alone.
	Init          *Step  `yaml:"init"`
	Generate      *Step  `yaml:"generate"`
	PostRenderers []Step `yaml:"postRenderers"`
	// Copy, if set, lists the paths to copy in addition to the source's directory, relative to the repository root.
	Copy   []string `yaml:"copy"`
	Limits Limits   `yaml:"limits"`
	// ShowStderr declares that the commands never write a secret to standard error.
	ShowStderr bool `yaml:"showStderr"`
}

// Allow lists the variables and parameters that a plugin may receive. Env and Parameters may contain wildcards.
type Allow struct {
	// HostEnv names variables of drydock's own environment.
	HostEnv []string `yaml:"hostEnv"`
	// Env and Parameters name what an Application may set.
	Env        []string `yaml:"env"`
	Parameters []string `yaml:"parameters"`
}

// Step is one executable and its arguments.
type Step struct {
	Command []string `yaml:"command"`
	Timeout Duration `yaml:"timeout"`
}

// Limits contains the output size limits of each command. Zero selects the default.
type Limits struct {
	StdoutBytes uint32 `yaml:"stdoutBytes"`
	StderrBytes uint32 `yaml:"stderrBytes"`
}

// Duration is a positive duration with a unit.
type Duration time.Duration

// UnmarshalYAML rejects a number without a unit.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error {
	parsed, err := time.ParseDuration(node.Value)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("line %d: %q is not a duration such as 30s or 2m", node.Line, node.Value)
	}
	*d = Duration(parsed)
	return nil
}

// ParsePluginPolicy reads a policy strictly.
func ParsePluginPolicy(text []byte) (PluginPolicy, error) {
	var policy PluginPolicy
	if err := decodeStrict(text, &policy); err != nil {
		return PluginPolicy{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(policy.Plugins)) {
		if err := policy.Plugins[name].validate(); err != nil {
			return PluginPolicy{}, fmt.Errorf("plugin %q: %w", name, err)
		}
	}
	return policy, nil
}

func (p Plugin) validate() error {
	for _, pattern := range slices.Concat(p.Allow.Env, p.Allow.Parameters) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("allow: %q is not a valid pattern", pattern)
		}
	}
	switch p.Engine {
	case Exec:
		return p.validateExec()
	case NativeKustomize, AVPCompat:
		if len(p.Steps())+len(p.Allow.HostEnv) > 0 || p.Copy != nil || p.Limits != (Limits{}) || p.ShowStderr {
			return fmt.Errorf("engine %s runs no executable, so it accepts only buildOptions, allow.env and allow.parameters", p.Engine)
		}
		return nil
	}
	return fmt.Errorf("engine is %q: use %s, %s or %s", p.Engine, NativeKustomize, AVPCompat, Exec)
}

func (p Plugin) validateExec() error {
	switch {
	case p.Generate == nil:
		return errors.New("engine exec needs a generate command")
	case p.BuildOptions != "":
		return errors.New("engine exec takes no buildOptions: put the flags in its command")
	}
	for _, step := range p.Steps() {
		if len(step.Command) == 0 || step.Command[0] == "" {
			return fmt.Errorf("%s has no command", step.Name)
		}
		if executable := step.Command[0]; strings.ContainsAny(executable, `/\`) && !filepath.IsAbs(executable) {
			return fmt.Errorf("%s: %s would be an executable from the repository; give a name on PATH or an absolute path", step.Name, executable)
		}
	}
	for _, name := range p.Copy {
		if !fs.ValidPath(path.Clean(name)) {
			return fmt.Errorf("copy: %s is not a path from the repository's root", name)
		}
	}
	for _, name := range p.Allow.HostEnv {
		if name == "" || strings.ContainsAny(name, "*?=") {
			return fmt.Errorf("allow.hostEnv: %q is not the name of one variable", name)
		}
	}
	return nil
}

// NamedStep is a Step with its name for error messages.
type NamedStep struct {
	Step
	Name string
}

// Steps returns the commands in the order in which they run.
func (p Plugin) Steps() []NamedStep {
	var steps []NamedStep
	if p.Init != nil {
		steps = append(steps, NamedStep{*p.Init, "init"})
	}
	if p.Generate != nil {
		steps = append(steps, NamedStep{*p.Generate, "generate"})
	}
	for i, step := range p.PostRenderers {
		steps = append(steps, NamedStep{step, fmt.Sprint("post-renderer ", i+1)})
	}
	return steps
}
