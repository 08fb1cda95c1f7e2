package appset

import (
	"errors"
	"fmt"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
)

// CheckReconciled returns an error if the ApplicationSet controller that s configures stops before it creates the Applications of set.
// It mirrors the controller's ignoreNotAllowedNamespaces, and its use of progressivesync.IsStepsEmpty.
func CheckReconciled(set *v1alpha1.ApplicationSet, s *settings.Settings) error {
	if s.IgnoresApplicationSetsIn(set.Namespace) {
		return fmt.Errorf("the controller runs in namespace %s, and applicationsetcontroller.namespaces does not match %s", s.Namespace, set.Namespace)
	}
	strategy := set.Spec.Strategy
	if s.ProgressiveSyncs && strategy != nil && strategy.Type == "RollingSync" && strategy.RollingSync != nil && len(strategy.RollingSync.Steps) == 0 {
		return errors.New("its RollingSync strategy has no steps")
	}
	return nil
}
