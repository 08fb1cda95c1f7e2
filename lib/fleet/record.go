package fleet

import "encoding/json/jsontext"

// APIVersion names the stream format.
const APIVersion = "drydock/v1"

// A Record is one line of the stream. Kind is the value of its "kind" field.
type Record interface {
	Kind() string
}

// A Sink takes records in stream order.
type Sink interface {
	Write(Record) error
}

// Side identifies the side of a paired stream that a record belongs to.
type Side string

// The sides. A stream that is not paired has only the head.
const (
	Head Side = ""
	Base Side = "base"
)

// Scope identifies the side and environment of a record.
type Scope struct {
	Side Side `json:"side,omitzero"`
	// Environment is empty if the repository contains a single, unnamed fleet.
	Environment string `json:"environment,omitzero"`
}

// Header opens a stream, or one shard of it.
type Header struct {
	APIVersion string  `json:"apiVersion"`
	Options    Options `json:"options"`
	// Restrictions is set only in a stream that is not paired.
	Restrictions Restrictions `json:"restrictions,omitzero"`
	// Ref is the revision that a stream without a baseline was rendered from, if it is not the working tree.
	Ref string `json:"ref,omitzero"`
	// ShowsSecrets is set if a stream without a baseline is not masked.
	ShowsSecrets bool `json:"showsSecrets,omitzero"`
	// Paired is set when the stream contains a baseline too.
	Paired bool `json:"paired,omitzero"`
	// Listed is set when Applications were discovered but not rendered: they are all Skipped.
	Listed bool  `json:"listed,omitzero"`
	Shard  Shard `json:"shard,omitzero"`
	// Checks names the optional checks whose findings the stream contains.
	Checks []Check `json:"checks,omitempty"`
	// ControlPlane is set when the stream has a ControlPlane record for every such file.
	ControlPlane bool `json:"controlPlane,omitzero"`
	// Masks identifies which streams have masks and Inputs comparable with this one's: [PairedMasks], "key:"
	// followed by an identifier of DRYDOCK_MASK_KEY, or empty for unkeyed digests.
	Masks string `json:"masks,omitzero"`
}

// PairedMasks is the [Header.Masks] of a stream whose masks are comparable only with its own.
const PairedMasks = "paired"

// Settings describes one side of one environment.
type Settings struct {
	Scope
	// Revision is the commit that was read; for a working tree, its HEAD. It is empty outside Git.
	Revision string `json:"revision"`
	// Tree is a display name for the side, such as "working tree" or "merge base with main".
	Tree          string `json:"tree,omitzero"`
	ArgoCDVersion string `json:"argocdVersion"`
	// VersionReason says where ArgoCDVersion came from.
	VersionReason string `json:"argocdVersionReason,omitzero"`
	KubeVersion   string `json:"kubeVersion"`
	// Entries are the roots of the environment, and Inferred says that no flag or file named them.
	Entries      []string     `json:"entries,omitempty"`
	Inferred     bool         `json:"inferred,omitzero"`
	Installation Installation `json:"installation,omitzero"`
	// Policy is the repository's diff policy, which applies when this side is the baseline.
	Policy Policy `json:"policy,omitzero"`
	// UnknownInputs is a digest of the files that may be read by something that
	// did not render or expand. Only a stream without a baseline has it.
	UnknownInputs string `json:"unknownInputs,omitzero"`
}

// Status is the outcome for an Application or an ApplicationSet.
type Status string

// The statuses.
const (
	Pass Status = "PASS"
	Fail Status = "FAIL"
	// Skipped means that rendering was not attempted. The record's Error has the reason.
	Skipped Status = "SKIPPED"
	// Unchanged means that the inputs are equal on both sides of a paired stream. The Application has one record, on
	// the head side, without manifests.
	Unchanged Status = "UNCHANGED"
)

// Application is one Application and what it deploys.
type Application struct {
	Scope
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Status    Status `json:"status"`
	Error     string `json:"error,omitzero"`
	// External is set if the cause of Error is outside the repository: a
	// fetch, a limit, or a plugin that may not run.
	External bool `json:"external,omitzero"`
	// Object is the Application resource, without its status.
	Object      jsontext.Value `json:"application,omitzero"`
	Destination Destination    `json:"destination,omitzero"`
	// Server is the URL of the cluster that Destination names, if it has a name and the cluster is known.
	Server string `json:"server,omitzero"`
	Origin Origin `json:"origin"`
	// Place is the location to report instead of Origin.File when a rendered Application has an Error.
	Place Place `json:"place,omitzero"`
	// SourceTypes has one entry for each source that renders: Helm, Kustomize, Directory or Plugin.
	SourceTypes []string `json:"sourceTypes,omitempty"`
	// Inputs is equal for two records whose resource and inputs are equal,
	// whether or not they render. It is empty if the inputs cannot be listed.
	Inputs string `json:"inputs,omitzero"`
	// Reasons says why the two sides were compared, under Request.Explain.
	Reasons []string `json:"reasons,omitempty"`
	// FakeValues is set if a template called a random or certificate function that was replaced.
	FakeValues bool `json:"fakeValues,omitzero"`
	// Digest is equal for two records whose Manifests are equal. A filter may
	// have edited them since, so it never replaces a comparison of their content.
	Digest  string  `json:"digest,omitzero"`
	Compare Compare `json:"compare,omitzero"`
	// Updates is set on the head record of a paired stream if both sides rendered and the updates were validated.
	Updates *UpdateValidation `json:"updates,omitzero"`
	// Diagnostics are the findings about this Application.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	// Manifests are compact JSON objects with their keys sorted bytewise.
	Manifests []jsontext.Value `json:"manifests,omitempty"`
}

// Entry contains the objects other than Applications and ApplicationSets that a root chart or kustomization
// renders. No Application deploys them, but a diff must show changes to them. Name is the root's path.
type Entry Application

// Destination is where an Application deploys.
type Destination struct {
	Server    string `json:"server,omitzero"`
	Name      string `json:"name,omitzero"`
	Namespace string `json:"namespace,omitzero"`
}

// Origin identifies what declared or generated an Application or an ApplicationSet.
type Origin struct {
	// File and Line locate the committed object: the Application, or the ApplicationSet that generated it.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
	// Parent is the Application that rendered the object or its ApplicationSet.
	Parent Name `json:"parent,omitzero"`
	// Set is the ApplicationSet that generated it.
	Set Name `json:"set,omitzero"`
	// Entry is the chart or kustomization that was rendered to discover the object or its ApplicationSet.
	Entry string `json:"entry,omitzero"`
}

// Place is a location in a committed file.
type Place struct {
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

// Place returns where the object is committed. It is the zero Place for a rendered one.
func (o Origin) Place() Place { return Place{o.File, o.Line} }

// Name identifies an Application or an ApplicationSet within an environment.
type Name struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (n Name) String() string {
	if n.Namespace == "" {
		return n.Name
	}
	return n.Namespace + "/" + n.Name
}

// ApplicationSet records an ApplicationSet that could not be expanded. Consumers must treat its Applications as unknown, not as removed.
type ApplicationSet struct {
	Scope
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Status    Status `json:"status"`
	Error     string `json:"error"`
	Origin    Origin `json:"origin"`
	// Place is the location to report instead of Origin.File when a rendered ApplicationSet has an Error.
	Place Place `json:"place,omitzero"`
	// External is set if the cause of Error is outside the repository: a fetch, a limit or a missing fixture.
	External bool `json:"external,omitzero"`
	// Inputs is equal for two records whose resource and generator inputs are equal.
	Inputs string `json:"inputs,omitzero"`
}

// Root records a file or an entry that should contain Argo CD objects and could not be parsed or rendered.
// Consumers must treat the Applications whose Origin has Path as its file or entry as unknown, not as removed.
type Root struct {
	Scope
	Path   string `json:"path"`
	Line   int    `json:"line,omitzero"`
	Status Status `json:"status"`
	Error  string `json:"error"`
	// External has the same meaning as [Application.External].
	External bool `json:"external,omitzero"`
	// Inputs is equal for two records whose content is equal.
	Inputs string `json:"inputs,omitzero"`
	// Optional marks an inferred root. Its failure makes a diff incomplete if the change caused it, and is otherwise a note.
	Optional bool `json:"optional,omitzero"`
}

// Unreached is a changed manifest, values file or template that no Application reads.
type Unreached struct {
	File string `json:"file"`
	// Hint says how to preview the change, where there is a way.
	Hint string `json:"hint,omitzero"`
}

// Event is an opt-in record of a fetch, a cache hit or a plugin run. Unlike
// the others, it depends on the state of the cache.
type Event struct {
	// Type is "git", "chart", "oci", "http" or "plugin".
	Type string `json:"type"`
	// Action is "hit", "resolve", "fetch", "miss", "run" or "error".
	Action string `json:"action"`
	// Target is a URL without credentials, or a plugin's name.
	Target   string `json:"target"`
	Revision string `json:"revision,omitzero"`
	Detail   string `json:"detail,omitzero"`
}

// End is the last record of a stream. A stream without it, or with an Error, is incomplete.
type End struct {
	// Applications counts the Application records since the Header, on both sides.
	Applications int    `json:"applications"`
	Error        string `json:"error,omitzero"`
	// Filtered is set by the Reader if Applications differs from the number of records read. A missing Application
	// may then still exist in the fleet.
	Filtered bool `json:"-"`
}

// Kind implements Record.
func (*Header) Kind() string { return "Fleet" }

// Kind implements Record.
func (*Settings) Kind() string { return "Settings" }

// Kind implements Record.
func (*Application) Kind() string { return "Application" }

// Kind implements Record.
func (*Entry) Kind() string { return "Entry" }

// Kind implements Record.
func (*ApplicationSet) Kind() string { return "ApplicationSet" }

// Kind implements Record.
func (*Root) Kind() string { return "Root" }

// Kind implements Record.
func (*Diagnostic) Kind() string { return "Diagnostic" }

// Kind implements Record.
func (*Unreached) Kind() string { return "Unreached" }

// Kind implements Record.
func (*Event) Kind() string { return "Event" }

// Kind implements Record.
func (*End) Kind() string { return "End" }
