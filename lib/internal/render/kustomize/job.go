// Package kustomize renders a kustomization with Kustomize's libraries, as Argo CD does with "kustomize edit" and "kustomize build".
//
// [Plan] traverses the kustomizations and lists the build's inputs, including remote references and charts. [Builder.Render] runs
// Kustomize on a filesystem that contains only those inputs. Kustomize bypasses the filesystem for git, helm and HTTP, so such
// references are rewritten to the content that the plan fetched.
package kustomize

import (
	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// BuildJob contains the inputs of one "kustomize build" invocation.
type BuildJob struct {
	// Mounts are the source's repository, and then one for each remote base.
	Mounts []Mount
	// Downloads are the remote files, each named by its reference.
	Downloads []input.File `json:",omitempty"`
	Charts    []Chart      `json:",omitempty"`
	Edits     Edits        `json:",omitzero"`
	Options   Options      `json:",omitzero"`
	// NeedsRewrite is true if a kustomization has plugins, charts or possibly remote references.
	NeedsRewrite bool `json:"Rewrite,omitzero"`
	// HasPatches is true if the build has patches, which may need the Kubernetes OpenAPI schema.
	HasPatches bool `json:"Merges,omitzero"`
	// HasBuildMetadata is true if a kustomization has a buildMetadata field.
	HasBuildMetadata bool `json:",omitzero"`
	// HasCustomSchema is true if a kustomization has an openapi field.
	HasCustomSchema bool `json:"OwnSchema,omitzero"`
	// UntrackedInputsReason, if not empty, explains why the build may read files that are not in the job. Such a job is always
	// rendered and never cached.
	UntrackedInputsReason string `json:",omitzero"`
}

// Mount is the subset of one repository that a build can read.
type Mount struct {
	// Reference is the remote base as written in the kustomization. It is empty for the source's repository.
	Reference string `json:",omitzero"`
	// Dir is the directory that is built.
	Dir    string
	Layers []*Layer
}

// Layer is a set of paths that were resolved together, such as the references of one kustomization. Paths are relative to the
// repository root. Jobs share layers.
type Layer struct {
	Files       *input.Bundle `json:",omitzero"`
	Directories []string      `json:"Folders,omitempty"`
	Absent      []string      `json:",omitempty"`
	// Links maps each path that contains a symlink to its resolved path.
	Links map[string]string `json:",omitempty"`
}
