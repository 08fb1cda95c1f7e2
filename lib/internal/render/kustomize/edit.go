package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/api/kv"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kustomize/v5/commands/edit/add"
	"sigs.k8s.io/kustomize/kustomize/v5/commands/edit/set"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

// Edits are the changes that a source's options make to its kustomization, in order.
type Edits struct {
	Commands []Command `json:",omitempty"`
	// Patches is a JSON list, to append to the kustomization's.
	Patches string `json:",omitzero"`
	// Images are appended to the kustomization's images field, which Commands must have created.
	Images []types.Image `json:",omitempty"`
	// Components have their patterns expanded.
	Components []string `json:",omitempty"`
}

// Command is one run of "kustomize edit".
type Command struct {
	Verb, Noun  string
	Flags, Args []string
}

func (e Edits) isEmpty() bool {
	return len(e.Commands) == 0 && e.Patches == "" && len(e.Components) == 0
}

// apply returns content with the edits applied. base is the name of the kustomization file.
func (e Edits) apply(base string, content []byte) ([]byte, error) {
	dir := editFilesystem{filesys.MakeFsInMemory()}
	if err := dir.WriteFile(base, content); err != nil {
		return nil, err
	}
	for _, command := range e.Commands {
		if err := command.run(dir); err != nil {
			return nil, fmt.Errorf("kustomize edit %s %s: %w", command.Verb, command.Noun, command.findFirstError(dir, err))
		}
	}
	if e.Patches != "" {
		if err := appendToField(dir, base, "patches", []byte(e.Patches)); err != nil {
			return nil, fmt.Errorf("adding the source's patches: %w", err)
		}
	}
	if len(e.Images) > 0 {
		images, _ := json.Marshal(e.Images) // Strings always encode.
		if err := appendToField(dir, base, "images", images); err != nil {
			return nil, fmt.Errorf("adding the source's images: %w", err)
		}
	}
	if len(e.Components) > 0 {
		if err := (Command{Verb: "add", Noun: "component", Args: e.Components}).run(dir); err != nil {
			return nil, fmt.Errorf("kustomize edit add component: %w", err)
		}
	}
	return dir.ReadFile(base)
}

// editFilesystem matches every glob pattern, so that "kustomize edit add component" never clones a component to check that it exists.
type editFilesystem struct{ filesys.FileSystem }

func (editFilesystem) Glob(pattern string) ([]string, error) { return []string{pattern}, nil }

// run calls the command directly, since executing it would share cobra's global flags between builds.
func (c Command) run(dir filesys.FileSystem) error {
	deps := provider.NewDepProvider()
	loader := kv.NewLoader(nil, deps.GetFieldValidator())
	var verb *cobra.Command
	if c.Verb == "set" {
		verb = set.NewCmdSet(dir, loader, deps.GetFieldValidator(), deps.GetResourceFactory())
	} else {
		verb = add.NewCmdAdd(dir, loader, deps.GetResourceFactory())
	}
	for _, command := range verb.Commands() {
		if command.Name() != c.Noun {
			continue
		}
		if err := command.Flags().Parse(slices.Concat(c.Flags, c.Args)); err != nil {
			return err
		}
		return command.RunE(command, command.Flags().Args())
	}
	return errors.New("no such command")
}

// findFirstError returns the error of the first argument that fails on its own, or else combinedErr. Kustomize reports one of several
// errors nondeterministically.
func (c Command) findFirstError(dir filesys.FileSystem, combinedErr error) error {
	for _, arg := range c.Args {
		if err := (Command{c.Verb, c.Noun, c.Flags, []string{arg}}).run(dir); err != nil {
			return err
		}
	}
	return combinedErr
}

// appendToField adds the items of a JSON list to a field of the kustomization.
func appendToField(dir filesys.FileSystem, base, field string, items []byte) error {
	content, err := dir.ReadFile(base)
	if err != nil {
		return err
	}
	var fields map[string]any
	if err := yaml.Unmarshal(content, &fields); err != nil {
		return err
	}
	if fields == nil {
		return errors.New(base + " is empty")
	}
	value, present := fields[field]
	existing, isList := value.([]any)
	if present && !isList {
		return errors.New(field + " in " + base + " is not a list: remove the field, or write []")
	}
	var added []any
	if err := json.Unmarshal(items, &added); err != nil {
		return err
	}
	fields[field] = append(existing, added...)
	if content, err = yaml.Marshal(fields); err != nil {
		return err
	}
	return dir.WriteFile(base, content)
}
