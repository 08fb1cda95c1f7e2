package kustomize

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/sops"
)

// Annotations with which a generator plugin requests a name hash suffix or a merge behavior.
const (
	needsHashAnnotation = "kustomize.config.k8s.io/needs-hash"
	behaviorAnnotation  = "kustomize.config.k8s.io/behavior"
	// hashSuffixAnnotation is Kustomize's internal form of needsHashAnnotation.
	hashSuffixAnnotation = konfig.ConfigAnnoDomain + "/needsHashSuffix"
)

// ksopsConfig is the configuration of the KSOPS generator.
type ksopsConfig struct {
	Files      []string
	SecretFrom []secretFrom
}

type secretFrom struct {
	Metadata                 map[string]any
	Type                     string
	Files, BinaryFiles, Envs []string
}

func (c pluginConfig) isKSOPS() bool {
	return c["apiVersion"] == "viaduct.ai/v1" && c["kind"] == "ksops"
}

func (visit visitor) visitKSOPS(config map[string]any) {
	replaceStrings(config, visit.visitFile, "files")
	replaceStrings(config, visit.visitKeyedFile, "secretFrom", "files")
	replaceStrings(config, visit.visitKeyedFile, "secretFrom", "binaryFiles")
	replaceStrings(config, visit.visitFile, "secretFrom", "envs")
}

// generateKSOPS adds the objects that KSOPS would generate to the kustomization, with placeholders for encrypted values. It returns
// the built-in generator configurations that replace config.
func (l *localizer) generateKSOPS(config pluginConfig) (generators []string, err error) {
	l.changeCount++
	objects, err := l.readKSOPSObjects(config)
	if err != nil {
		return nil, fmt.Errorf("KSOPS: %w", err)
	}
	for _, object := range objects {
		metadata, _ := object["metadata"].(map[string]any)
		annotations, _ := metadata["annotations"].(map[string]any)
		hashed, _ := strconv.ParseBool(fmt.Sprint(annotations[needsHashAnnotation]))
		behavior := types.NewGenerationBehavior(fmt.Sprint(annotations[behaviorAnnotation]))
		delete(annotations, needsHashAnnotation)
		delete(annotations, behaviorAnnotation)
		if behavior == types.BehaviorMerge || behavior == types.BehaviorReplace {
			generator, err := l.convertToGenerator(object, behavior, hashed)
			if err != nil {
				return nil, fmt.Errorf("KSOPS: %w", err)
			}
			generators = append(generators, generator)
			continue
		}
		if hashed {
			annotations[hashSuffixAnnotation] = "enabled"
		}
		text, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		virtualPath := l.files.addVirtualFile(input.NewInlineFile("", text), "ksops")
		l.kustomization.Resources = append(l.kustomization.Resources, virtualPath)
		l.rewrittenRefs = append(l.rewrittenRefs, virtualPath, "the output of KSOPS")
	}
	return generators, nil
}

func (l *localizer) readKSOPSObjects(config pluginConfig) ([]map[string]any, error) {
	var k ksopsConfig
	if err := decodeInto(config, &k); err != nil {
		return nil, err
	}
	if len(k.Files)+len(k.SecretFrom) == 0 {
		return nil, errors.New("the generator has neither files nor secretFrom")
	}
	var all []map[string]any
	for _, name := range k.Files {
		if err := l.readEncrypted(name, func(content []byte) error {
			objects, warnings, err := sops.MaskObjects(content, l.parser)
			for _, warning := range warnings {
				warning.Message = name + ": " + warning.Message
				l.output.Warnings = append(l.output.Warnings, warning)
			}
			all = append(all, objects...)
			return err
		}); err != nil {
			return nil, err
		}
	}
	for _, from := range k.SecretFrom {
		secret, err := l.buildSecret(from)
		if err != nil {
			return nil, err
		}
		all = append(all, secret)
	}
	return all, nil
}

// readEncrypted calls use with the content of name. It ignores the load restrictor, since KSOPS reads its files directly.
func (l *localizer) readEncrypted(name string, use func(content []byte) error) error {
	content, err := l.files.read(path.Join(l.dir, name))
	if err != nil {
		return err
	}
	if err := use(content); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (l *localizer) buildSecret(from secretFrom) (map[string]any, error) {
	values := map[string]string{}
	for _, source := range slices.Concat(from.Files, from.BinaryFiles) {
		key, name, keyed := strings.Cut(source, "=")
		if !keyed {
			key, name = path.Base(source), source
		}
		if err := l.readEncrypted(name, func(content []byte) (err error) {
			values[key], err = sops.MaskFile(content)
			return err
		}); err != nil {
			return nil, err
		}
	}
	for _, name := range from.Envs {
		if err := l.readEncrypted(name, func(content []byte) error {
			variables, err := sops.MaskVariables(content)
			maps.Copy(values, variables)
			return err
		}); err != nil {
			return nil, err
		}
	}
	secret := map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": from.Metadata, "stringData": values}
	if from.Type != "" {
		secret["type"] = from.Type
	}
	return secret, nil
}

// convertToGenerator returns a built-in generator configuration for object, since only a generator can merge into or replace an object
// of a base.
func (l *localizer) convertToGenerator(object map[string]any, behavior types.GenerationBehavior, hashed bool) (string, error) {
	var o struct {
		Kind, Type string
		Metadata   struct {
			Name, Namespace     string
			Labels, Annotations map[string]string
		}
		Immutable                    bool
		Data, BinaryData, StringData map[string]string
	}
	if err := decodeInto(object, &o); err != nil {
		return "", err
	}
	if o.Kind != "Secret" && o.Kind != "ConfigMap" {
		return "", fmt.Errorf("%s %s asks to %s, which drydock can do only for a Secret or a ConfigMap", o.Kind, o.Metadata.Name, behavior)
	}
	values := map[string]string{}
	for _, entries := range []map[string]string{o.Data, o.BinaryData} {
		for key, value := range entries {
			if plain, err := base64.StdEncoding.DecodeString(value); err == nil && (o.Kind == "Secret" || o.BinaryData[key] != "") {
				value = string(plain)
			}
			values[key] = value
		}
	}
	maps.Copy(values, o.StringData)
	var files []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		files = append(files, key+"="+l.files.addVirtualFile(input.NewInlineFile("", []byte(values[key])), "value"))
	}
	text, err := json.Marshal(map[string]any{
		"apiVersion": konfig.BuiltinPluginApiVersion, "kind": o.Kind + "Generator",
		"metadata": map[string]string{"name": o.Metadata.Name, "namespace": o.Metadata.Namespace},
		"behavior": behavior.String(), "type": cmp.Or(o.Type, "Opaque"), "files": files,
		"options": types.GeneratorOptions{Labels: o.Metadata.Labels, Annotations: o.Metadata.Annotations, Immutable: o.Immutable, DisableNameSuffixHash: !hashed},
	})
	return string(text), err
}

// decodeInto decodes manifest content into a struct.
func decodeInto(content map[string]any, target any) error {
	text, err := json.Marshal(content)
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has the wrong type", typeErr.Field)
	}
	return err
}
