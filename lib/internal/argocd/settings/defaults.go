package settings

import (
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/util/version"
)

// ForVersion returns the settings with the defaults of one release of Argo CD. Those before 3.0 track by label.
func (s *Settings) ForVersion(argoCD string) *Settings {
	v, err := version.ParseGeneric(argoCD)
	if err != nil || v.Major() >= 3 || s.Config[trackingMethodKey].Text != "" {
		return s
	}
	older := *s
	older.Tracking.Method = string(v1alpha1.TrackingMethodLabel)
	return &older
}
