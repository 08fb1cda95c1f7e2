package discover

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
)

// getHelmMajor returns the major version of Helm that argoCDVersion runs.
func getHelmMajor(argoCDVersion string) int {
	if v, err := version.ParseGeneric(argoCDVersion); err == nil && v.LessThan(version.MajorMinor(3, 5)) {
		return 3
	}
	return 4
}

// CheckTarget returns an error if a version in target does not parse, or its namespace is invalid.
func CheckTarget(target config.Target) error {
	if namespace := target.ArgoCDNamespace; namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("%q is not a valid namespace for Argo CD; give a DNS label such as argocd", namespace)
	}
	for _, v := range []struct{ product, text, example string }{
		{"Argo CD", target.ArgoCDVersion, DefaultArgoCDVersion},
		{"Kubernetes", target.KubeVersion, "1.34.0"},
	} {
		if _, err := version.ParseGeneric(v.text); v.text != "" && err != nil {
			return fmt.Errorf("%q is not a version of %s; give one such as %s", v.text, v.product, v.example)
		}
	}
	return nil
}
