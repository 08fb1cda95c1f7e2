package settings

import (
	"encoding/json"
	"maps"
	"strings"
)

// operatorSpec is the part of the operator's ArgoCD resource that becomes settings.
type operatorSpec struct {
	Version                     string
	ApplicationInstanceLabelKey string
	ResourceTrackingMethod      string
	InstallationID              string
	KustomizeBuildOptions       string
	KustomizeVersions           []struct{ Version, Path string }
	ResourceInclusions          string
	ResourceExclusions          string
	ResourceCustomizations      string
	ResourceHealthChecks        []struct{ Group, Kind, Check string }
	ResourceActions             []struct{ Group, Kind, Action string }
	ResourceIgnoreDifferences   struct {
		All                 json.RawMessage
		ResourceIdentifiers []struct {
			Group, Kind   string
			Customization json.RawMessage
		}
	}
	SourceNamespaces       []string
	ExtraConfig, CmdParams map[string]any
	ApplicationSet         struct{ SourceNamespaces []string }
}

// readOperator records the ConfigMaps that the Argo CD operator would create from object.
func (f *collector) readOperator(object Object, from origin) error {
	var resource struct{ Spec operatorSpec }
	if err := json.Unmarshal(object.JSON, &resource); err != nil {
		return err
	}
	spec := resource.Spec
	params := formatScalars(spec.CmdParams)
	if namespaces := spec.ApplicationSet.SourceNamespaces; len(namespaces) > 0 {
		params[setNamespacesParam] = strings.Join(namespaces, ",")
	}
	if len(spec.SourceNamespaces) > 0 {
		params[applicationNamespacesParam] = strings.Join(spec.SourceNamespaces, ",")
	}
	f.entries = append(f.entries,
		settingSource{origin: from, category: categoryConfig, data: spec.buildConfig()},
		settingSource{origin: from, category: categoryParams, data: params})
	f.addVersion(from, imageTag, spec.Version)
	return nil
}

func (spec operatorSpec) buildConfig() map[string]string {
	config := map[string]string{
		instanceLabelKey:          spec.ApplicationInstanceLabelKey,
		trackingMethodKey:         spec.ResourceTrackingMethod,
		"installationID":          spec.InstallationID,
		"kustomize.buildOptions":  spec.KustomizeBuildOptions,
		"resource.inclusions":     spec.ResourceInclusions,
		"resource.exclusions":     spec.ResourceExclusions,
		"resource.customizations": spec.ResourceCustomizations,
	}
	customize := func(subject, group, kind, text string) {
		config["resource.customizations."+subject+"."+strings.TrimPrefix(group+"_"+kind, "_")] = text
	}
	for _, version := range spec.KustomizeVersions {
		config["kustomize.version."+version.Version] = version.Path
	}
	for _, health := range spec.ResourceHealthChecks {
		customize("health", health.Group, health.Kind, health.Check)
	}
	for _, action := range spec.ResourceActions {
		customize("actions", action.Group, action.Kind, action.Action)
	}
	customize("ignoreDifferences", "", "all", string(spec.ResourceIgnoreDifferences.All))
	for _, rule := range spec.ResourceIgnoreDifferences.ResourceIdentifiers {
		customize("ignoreDifferences", rule.Group, rule.Kind, string(rule.Customization))
	}
	maps.Copy(config, formatScalars(spec.ExtraConfig))
	return removeEmptyValues(config)
}

func removeEmptyValues(data map[string]string) map[string]string {
	maps.DeleteFunc(data, func(_, text string) bool { return text == "" })
	return data
}
