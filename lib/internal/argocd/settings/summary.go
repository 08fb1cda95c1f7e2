package settings

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	argosettings "github.com/argoproj/argo-cd/v3/util/settings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// Summarize describes the settings for the stream. Scripts appear only as digests, and parameters only by name.
func (s *Settings) Summarize() fleet.Installation {
	summary := fleet.Installation{
		Namespace: s.Namespace, Found: s.Found,
		TrackingMethod: s.Tracking.Method, InstanceLabelKey: s.Tracking.LabelKey, InstallationID: s.Tracking.InstallationID,
		KustomizeBuildOptions: s.KustomizeBuildOptions,
		Inclusions:            summarizeFilter(s.Filter.ResourceInclusions),
		Exclusions:            summarizeFilter(s.Filter.ResourceExclusions),
		Parameters:            slices.Sorted(maps.Keys(s.Params)),
	}
	for _, sourceType := range slices.Sorted(maps.Keys(s.EnabledSourceTypes)) {
		if !s.EnabledSourceTypes[sourceType] {
			summary.DisabledSourceTypes = append(summary.DisabledSourceTypes, sourceType)
		}
	}
	if s.Found {
		summary.IgnoreStatus = string(s.CompareOptions.IgnoreResourceStatusField)
		summary.IgnoreAggregatedRoles = s.CompareOptions.IgnoreAggregatedRoles
		summary.Customizations = s.summarizeOverrides()
	}
	for _, c := range s.Clusters {
		summary.Clusters = append(summary.Clusters, fleet.ClusterSummary{
			Name: c.Name, Server: repourl.Redact(c.Server), Project: c.Project, KubeVersion: c.KubeVersion,
			Namespaces: c.Namespaces, ClusterResources: c.ClusterResources,
		})
	}
	for _, r := range s.Repositories {
		summary.Repositories = append(summary.Repositories, fleet.RepositorySummary(r))
	}
	return summary
}

func (s *Settings) summarizeOverrides() []fleet.Customization {
	var all []fleet.Customization
	for _, resource := range slices.Sorted(maps.Keys(s.Overrides)) {
		override := s.Overrides[resource]
		ignore := override.IgnoreDifferences
		customization := fleet.Customization{
			Resource: resource, HealthSHA256: hashScript(override.HealthLua), ActionsSHA256: hashScript(override.Actions),
			UseOpenLibs:  override.UseOpenLibs,
			JSONPointers: ignore.JSONPointers, JQPathExpressions: ignore.JQPathExpressions, ManagedFieldsManagers: ignore.ManagedFieldsManagers,
		}
		for _, known := range override.KnownTypeFields {
			customization.KnownTypeFields = append(customization.KnownTypeFields, known.Field+": "+known.Type)
		}
		all = append(all, customization)
	}
	return all
}

func summarizeFilter(rules []argosettings.FilteredResource) []fleet.ResourceFilter {
	var all []fleet.ResourceFilter
	for _, rule := range rules {
		all = append(all, fleet.ResourceFilter{APIGroups: rule.APIGroups, Kinds: rule.Kinds, Clusters: rule.Clusters})
	}
	return all
}

func hashScript(script string) string {
	if strings.TrimSpace(script) == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(script)))
}
