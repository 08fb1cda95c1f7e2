package settings

import (
	"bytes"
	"strings"

	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Inputs contains the objects from which Resolve derives an installation's settings. The order of its lists does not matter.
type Inputs struct {
	// Namespace is the controller's namespace. If it is empty, Resolve infers it.
	Namespace string
	// Objects are the committed and rendered manifests that are relevant (see [IsRelevant]), and the AppProjects.
	Objects []Object
	// Applications may install Argo CD from sources that cannot be rendered.
	Applications []*v1alpha1.Application
	// RootNamespaces has the namespace of each root Application and ApplicationSet.
	RootNamespaces []string
	// Clusters come from fixtures. They replace those of the same name.
	Clusters []Cluster
	// Local returns the tree of a source that resolves to the repository being rendered,
	// or nil. If the field is nil, only inline values are read.
	Local func(repoURL, revision string) tree.Tree
	// Values may be shared between calls, or nil.
	Values *ParsedValues
}

// Object is a manifest and where it was found.
type Object struct {
	manifest.Manifest
	File string
	Line int
	// Rendered is set for the output of an Application or an entry, which From
	// names. Destination is that Application's, and zero for an entry.
	Rendered    bool
	Destination fleet.Destination
	From        string
	// Consumers lists the destination of each Application that reads the file of a committed object.
	Consumers []fleet.Destination
}

// ListMarkerStrings returns strings of which at least one occurs in the inputs of any source that renders settings, plugins or cluster
// Secrets. The first is also a prefix of "argocd-cmd-params-cm", and the last is the operator's API version.
func ListMarkerStrings() []string {
	return []string{common.ArgoCDConfigMapName, common.LabelKeySecretType, pluginKind, "argoproj.io/v1beta1"}
}

// IsRelevant reports whether m may affect settings, plugins, clusters or repositories.
func IsRelevant(m manifest.Manifest) bool {
	switch m.Kind {
	case "ConfigMap", pluginKind:
		return isSettingsMap(m) || DefinesPlugin(m)
	case "Secret":
		return bytes.Contains(m.JSON, []byte(common.LabelKeySecretType))
	case "ArgoCD":
		return m.GroupKind().Group == "argoproj.io"
	case "Deployment":
		return strings.HasSuffix(m.Name, repoServerSuffix) || strings.HasSuffix(m.Name, setControllerSuffix)
	}
	return false
}

func isSettingsMap(m manifest.Manifest) bool {
	return m.Kind == "ConfigMap" && (m.Name == common.ArgoCDConfigMapName || m.Name == common.ArgoCDCmdParamsConfigMapName)
}
