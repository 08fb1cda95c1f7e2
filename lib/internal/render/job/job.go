// Package job defines the types that all source renderers share.
//
// Rendering has two phases. A Plan function runs in the main process: it reads the repository through views and returns a
// JSON-encodable job that references all content by [input.File] and [input.Bundle]. A Render function runs in a worker with the job
// as its only input, so equal jobs have equal output.
package job

import (
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Source is one source of an Application, ready to be planned.
type Source struct {
	// Spec has its .argocd-source files merged in.
	Spec *v1alpha1.ApplicationSource
	// Overridden is true if an .argocd-source file was merged into Spec.
	Overridden bool
	// View reads the source's repository, chart or artifact, and Dir is its directory there.
	View input.View
	Dir  string
	// DeclaredDir is the source's path before its symlinks are resolved, or empty if that equals Dir.
	DeclaredDir string
	// IsSymlink is true if the last element of DeclaredDir is a symlink. Argo CD lists a source with filepath.Walk, which does not
	// follow it, so neither type detection nor a directory source finds a file.
	IsSymlink bool
	// Ref opens the repository of the source whose ref is name, given as
	// "$values". It reports false where the Application has no such source.
	Ref func(name string) (input.View, bool, error)
	// Instance is the Application's name, as "namespace_name" outside the controller's namespace.
	Instance string
	// Namespace is the destination namespace.
	Namespace string
	// Env holds the ARGOCD_APP_* variables.
	Env    *v1alpha1.Env
	Target Target
}

// Target is the Argo CD installation and the cluster that a source is rendered for.
type Target struct {
	// HelmMajor is 3 or 4.
	HelmMajor   int
	KubeVersion string
	// APIVersions is what Argo CD would pass to Helm.
	APIVersions []string
	// InferAPIs adds the built-in APIs of KubeVersion to APIVersions, and enables [Output.MissingAPIs].
	InferAPIs bool
	// KustomizeBuildOptions is the kustomize.buildOptions setting, and KustomizeVersions are the registered executables.
	KustomizeBuildOptions string
	KustomizeVersions     []v1alpha1.KustomizeVersion
	// Enforcement applies to a source that needs a Kustomize flag or version that those settings do not have.
	Enforcement Enforcement
	// RejectsEscapingSymlinks fails every source of a repository that contains a symlink to a path outside it.
	RejectsEscapingSymlinks bool
	// ValueFileSchemes are the URL schemes that a Helm value file may have.
	ValueFileSchemes []string
	// HelmRepositories maps the names of Helm repositories to their URLs, for
	// chart dependencies that are written "@name" or "alias:name".
	HelmRepositories map[string]string
	// JsonnetDisabled is the jsonnet.enable setting, negated.
	JsonnetDisabled bool
	// MaxDirectoryBytes limits the total size of a directory source's non-Jsonnet files. Zero selects the repo-server's default.
	MaxDirectoryBytes int64
	// RealValues disables the deterministic replacements for Helm's random, certificate and clock functions.
	RealValues bool
	// AlternateSeed makes the replacements return different fake values, to simulate a second render by Argo CD.
	AlternateSeed bool
}

// Enforcement is the response to a source that Argo CD's settings do not permit.
type Enforcement int

const (
	// EnforcementOff is for a source that the repo-server does not build: an entry, a Wardn App or a plugin source.
	EnforcementOff Enforcement = iota
	// EnforcementWarn is for unknown settings.
	EnforcementWarn
	// EnforcementFail is for known settings.
	EnforcementFail
)

// AllAPIs is the entry of [Output.MissingAPIs] for a template that reads the whole API list.
const AllAPIs = "*"

// Output is what a source renders, before the controller's changes.
type Output struct {
	Manifests []manifest.Manifest
	Warnings  []fleet.Diagnostic
	// MissingAPIs are the APIs that templates queried and did not find, sorted.
	MissingAPIs []string
	// NondeterministicCalls lists the called functions whose result differs between real renders (random values, certificates, the
	// clock, lookup), sorted.
	NondeterministicCalls []string
}

// UntrackedInputError reports that a render tried to read something that its plan
// did not list. Such a failure is never cached.
type UntrackedInputError struct {
	Name string
}

func (e *UntrackedInputError) Error() string {
	return "the render read " + e.Name + ", which is not among its listed inputs"
}
