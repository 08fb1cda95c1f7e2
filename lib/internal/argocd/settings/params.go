package settings

import (
	"math"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// The keys of argocd-cmd-params-cm that are applied.
const (
	applicationNamespacesParam = "application.namespaces"
	setNamespacesParam         = "applicationsetcontroller.namespaces"
	newGlobbingParam           = "applicationsetcontroller.enable.new.git.file.globbing"
	progressiveSyncsParam      = "applicationsetcontroller.enable.progressive.syncs"
	hiddenDirectoriesParam     = "reposerver.include.hidden.directories"
	escapingSymlinksParam      = "reposerver.allow.oob.symlinks"
	directorySizeParam         = "reposerver.max.combined.directory.manifests.size"
)

var appliedParams = []string{
	applicationNamespacesParam, setNamespacesParam, newGlobbingParam, progressiveSyncsParam,
	hiddenDirectoriesParam, escapingSymlinksParam, directorySizeParam,
}

// IsSupportedParam reports whether key of argocd-cmd-params-cm has the same effect here as in Argo CD.
func IsSupportedParam(key string) bool {
	return slices.Contains(appliedParams, key)
}

// operationalParams are the keys that affect only a component's logs, metrics, connections, caches or pace. An element that ends in a
// dot is a prefix. The component's own prefix, such as "reposerver.", is omitted.
var operationalParams = strings.Fields(`
	app.state.cache.expiration client.ca.path cluster.cache. commit.server concurrent.reconciliations.max debug default.cache.expiration
	disable.tls enable.github.api.metrics enable.leader.election git.lsremote.parallelism.limit git.request.timeout grpc. helm.user.agent
	hydration.processors k8s. k8sclient. kubectl.parallelism.limit listen.address log. metrics. operation.processors otlp.
	parallelism.limit redis. repo.cache.expiration repo.error.grace.period.seconds repo.server repo.server. requeue.after
	resource.health.persist revision.cache.lock.timeout scm.root.ca.path self.heal. sharding.algorithm status. streamed. sync.timeout.seconds
	sync.wave.delay.seconds timeout. tls. webhook. wq.`)

// IsLiveOnlyParam reports whether key of argocd-cmd-params-cm may alter a render, a generator or a comparison in Argo CD, and is not
// applied here. That includes a key that this build does not know.
func IsLiveOnlyParam(key string) bool {
	suffix := key
	if component, rest, _ := strings.Cut(key, "."); component == "reposerver" || component == "controller" || component == "applicationsetcontroller" {
		suffix = rest
	}
	return !IsSupportedParam(key) && !slices.ContainsFunc(operationalParams, func(pattern string) bool {
		return suffix == pattern || strings.HasSuffix(pattern, ".") && strings.HasPrefix(suffix, pattern)
	})
}

// applyParams fills in the fields that Argo CD derives from argocd-cmd-params-cm.
func (s *Settings) applyParams() []fleet.Diagnostic {
	s.NewGlobbing = s.isParamEnabled(newGlobbingParam)
	s.HiddenDirectories = s.isParamEnabled(hiddenDirectoriesParam)
	s.ProgressiveSyncs = s.isParamEnabled(progressiveSyncsParam)
	s.RejectsEscapingSymlinks = s.ParamsFound && !s.isParamEnabled(escapingSymlinksParam)

	size := s.Params[directorySizeParam]
	if size.Text == "" {
		return nil
	}
	quantity, err := resource.ParseQuantity(size.Text)
	if err != nil {
		return []fleet.Diagnostic{fleet.CodeSettingsInvalid.Newf("%s in argocd-cmd-params-cm is ignored: %v", directorySizeParam, err).WithLocation(size.File, size.Line)}
	}
	// For the repo-server, 0 disables the limit.
	if s.MaxDirectoryBytes = quantity.Value(); s.MaxDirectoryBytes == 0 {
		s.MaxDirectoryBytes = math.MaxInt64
	}
	return nil
}

// isParamEnabled mirrors Argo CD's env.ParseBoolFromEnv for a default of false.
func (s *Settings) isParamEnabled(param string) bool {
	return strings.EqualFold(s.Params[param].Text, "true")
}

// IgnoresApplicationSetsIn reports whether the ApplicationSet controller is known not to watch namespace.
func (s *Settings) IgnoresApplicationSetsIn(namespace string) bool {
	return s.ParamsFound && !utils.IsNamespaceAllowed(append(splitList(s.Params[setNamespacesParam].Text), s.Namespace), namespace)
}
