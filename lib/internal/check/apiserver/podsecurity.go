package apiserver

import (
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	podadmission "k8s.io/pod-security-admission/admission"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

var getPodEvaluator = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

// HasPodSpec reports whether an object of this kind is a Pod or has a pod template.
func (k *Kind) HasPodSpec() bool {
	return podadmission.DefaultPodSpecExtractor{}.HasPodSpec(k.getResource().GroupResource())
}

// EvaluatePodSecurity returns why the level that namespace enforces forbids the pods of m, or "". k must have a pod spec.
func (k *Kind) EvaluatePodSecurity(m manifest.Manifest, namespace *corev1.Namespace) string {
	unrestricted := podsecurity.LevelVersion{Level: podsecurity.LevelPrivileged, Version: podsecurity.LatestVersion()}
	levels, labelErrors := podsecurity.PolicyToEvaluate(namespace.Labels, podsecurity.Policy{Enforce: unrestricted, Audit: unrestricted, Warn: unrestricted})
	if len(labelErrors) > 0 || levels.Enforce.Level == podsecurity.LevelPrivileged {
		return ""
	}
	object, err := k.decodeVersioned(m.JSON)
	if err != nil {
		return ""
	}
	metadata, spec, err := podadmission.DefaultPodSpecExtractor{}.ExtractPodSpec(object)
	evaluator, evaluatorErr := getPodEvaluator()
	if err != nil || evaluatorErr != nil || spec == nil {
		return ""
	}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(levels.Enforce, metadata, spec))
	if result.Allowed || isOpaque(result.ForbiddenDetail()) {
		return ""
	}
	return fmt.Sprintf("PodSecurity %q: %s", levels.Enforce, result.ForbiddenDetail())
}

// ValidatePodSecurityLabels returns the violations in the Pod Security labels of the Namespace m.
func ValidatePodSecurityLabels(m manifest.Manifest) []Violation {
	_, errs := podsecurity.PolicyToEvaluate(m.Labels(), podsecurity.Policy{})
	return convertErrors(new(Kind).filterErrors(errs, nil))
}
