// Package settings derives the configuration of the Argo CD installation that manages a fleet from the repository.
//
// That installation is the one in the Applications' namespace and cluster. Installations deployed elsewhere are ignored.
package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	argosettings "github.com/argoproj/argo-cd/v3/util/settings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/tracking"
)

// Settings is the configuration of one installation, with Argo CD's defaults
// filled in. It is immutable, and contains no credential.
type Settings struct {
	// Namespace is the controller's namespace.
	Namespace string
	// Found is true if the repository defines argocd-cm.
	Found bool
	// ParamsFound is true if it defines argocd-cmd-params-cm.
	ParamsFound bool
	// Version is "major.minor", or empty if unknown. VersionReason names its source.
	Version, VersionReason string

	Tracking              tracking.Tracking
	KustomizeBuildOptions string
	KustomizeVersions     []v1alpha1.KustomizeVersion
	EnabledSourceTypes    map[string]bool
	ValueFileSchemes      []string
	// Overrides are the resource customisations, by "group/Kind", "Kind" or "*/*".
	Overrides      map[string]v1alpha1.ResourceOverride
	CompareOptions argosettings.ArgoCDDiffOptions
	Filter         *argosettings.ResourcesFilter
	// SensitiveAnnotations are the annotation keys whose values are masked in a Secret.
	SensitiveAnnotations map[string]bool
	// InClusterEnabled is false where Applications may not deploy to the controller's own cluster.
	InClusterEnabled bool

	// NewGlobbing and HiddenDirectories change what Git generators find.
	NewGlobbing, HiddenDirectories bool
	// RejectsEscapingSymlinks is true if the repo-server is known to reject a repository with a symlink to a path outside it.
	RejectsEscapingSymlinks bool
	// MaxDirectoryBytes limits the files of a directory source. Zero selects the default.
	MaxDirectoryBytes int64
	// ProgressiveSyncs enables the RollingSync strategy of ApplicationSets.
	ProgressiveSyncs bool

	// Config contains the keys of argocd-cm that affect rendering, comparing and
	// checking, and Params every key of argocd-cmd-params-cm.
	Config, Params map[string]Value

	// Clusters are sorted by name. The controller's own is among them only if it is declared.
	Clusters     []Cluster
	Repositories []Repository
	Plugins      []Plugin
}

// Value is the text of one setting and its source location.
type Value struct {
	Text string
	// File is empty for a rendered object.
	File string
	Line int
}

// Resolve computes the settings from inputs. An invalid setting is reported and keeps its default.
func Resolve(inputs Inputs) (*Settings, []fleet.Diagnostic) {
	found := collectSources(inputs)
	s := &Settings{Namespace: found.selectNamespace(inputs)}
	found.filterByNamespace(s.Namespace)
	found.checkSecrets()

	s.Clusters = mergeClusters(found.listClusters(), inputs.Clusters)
	s.Repositories, s.Plugins = found.listRepositories(), found.listPlugins()
	s.Version, s.VersionReason = found.selectVersion()
	s.Config, s.Found = found.mergeKeys(categoryConfig)
	s.Params, s.ParamsFound = found.mergeKeys(categoryParams)
	flags, _ := found.mergeKeys(categoryFlags)
	maps.Copy(s.Params, flags)
	return s, slices.Concat(found.diagnostics, s.applyParams(), s.applyConfig())
}

// ComputeDigest returns a hash of the settings that affect renders, generated
// Applications and comparison rules. It excludes source locations.
func (s *Settings) ComputeDigest() string {
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%q %q %q %t %t\n", s.Namespace, s.Version, s.Tracking.Method, s.Found, s.ParamsFound)
	for _, key := range appliedParams {
		_, _ = fmt.Fprintf(h, "%q\n", s.Params[key].Text)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		_, _ = fmt.Fprintf(h, "%q %q\n", key, s.Config[key].Text)
	}
	for _, c := range s.Clusters {
		_, _ = fmt.Fprintf(h, "%#v\n", c)
	}
	for _, r := range s.Repositories {
		_, _ = fmt.Fprintf(h, "%#v\n", r)
	}
	for _, p := range s.Plugins {
		p.File = ""
		_, _ = fmt.Fprintf(h, "%#v\n", p)
	}
	return hex.EncodeToString(h.Sum(nil))
}
