package discover

import (
	"maps"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// addTrackingLabels gives each Application that another one deploys the tracking label of its parent, if the tracking method has one.
// A generated Application has none, because its ApplicationSet is the tracked resource.
func (f *Fleet) addTrackingLabels() {
	t := f.Settings.Tracking
	for _, app := range f.Applications {
		if app.Parent == nil || app.Parent.Entry != nil || !isArgoCDKind(app.Declaration.Manifest, kindApplication) {
			continue
		}
		parent, isArgoCD := app.Parent.AsArgoCD()
		if !isArgoCD {
			continue
		}
		var tracked unstructured.Unstructured
		tracked.SetName(app.Name.Name)
		err := argo.NewResourceTracking().SetAppInstance(&tracked, t.LabelKey, parent.InstanceName(f.Settings.Namespace), app.Name.Namespace, v1alpha1.TrackingMethod(t.Method), t.InstallationID)
		// The parent's own record reports err.
		if labels := tracked.GetLabels(); err == nil && len(labels) > 0 {
			child, _ := app.AsArgoCD()
			if child.Labels == nil {
				child.Labels = map[string]string{}
			}
			maps.Copy(child.Labels, labels)
		}
	}
}
