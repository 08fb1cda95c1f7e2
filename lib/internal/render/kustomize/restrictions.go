package kustomize

import (
	"fmt"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	argosettings "github.com/argoproj/argo-cd/v3/util/settings"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// reportMissingFlag reports that subject, in location, needs a flag that is not among the build options.
func (p *planner) reportMissingFlag(location mountedDir, subject, flag string) {
	message := fmt.Sprintf("Argo CD rejects %s in %s unless kustomize.buildOptions has %s", subject, location.dir, flag)
	switch p.source.Target.Enforcement {
	case job.EnforcementFail:
		p.recordError(location, fmt.Errorf("%s: add the flag to argocd-cm", message))
	case job.EnforcementWarn:
		p.source.View.ReadSet.Warn(fleet.CodeKustomizeRefused.Newf("%s", message))
	case job.EnforcementOff:
	}
}

// checkVersion fails a kustomize.version that known settings do not register, and warns of any other.
func (p *planner) checkVersion(root mountedDir) {
	source := p.source
	if source.Spec.Kustomize.Version == "" {
		return
	}
	_, err := argosettings.GetKustomizeBinaryPath(&v1alpha1.KustomizeOptions{Versions: source.Target.KustomizeVersions}, *source.Spec)
	if err != nil && source.Target.Enforcement == job.EnforcementFail {
		p.recordError(root, fmt.Errorf("%w in argocd-cm", err))
		return
	}
	source.View.ReadSet.Warn(fleet.CodeKustomizeVersion.Newf("the source asks for Kustomize %q, and was rendered with the built-in version", source.Spec.Kustomize.Version))
}

// isExecFunction reports whether c configures a KRM function that is an executable.
func (c pluginConfig) isExecFunction() bool {
	node, err := yaml.FromMap(c)
	if err != nil {
		return false
	}
	spec, err := runtimeutil.GetFunctionSpec(node)
	return err == nil && spec != nil && spec.Container.Image == "" && spec.Exec.Path != ""
}
