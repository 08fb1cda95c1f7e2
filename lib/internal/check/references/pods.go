package references

import (
	"bytes"
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// getPodTemplate returns the pod template of a workload of any kind, or a Pod itself, or nil.
func getPodTemplate(m manifest.Manifest) *corev1.PodTemplateSpec {
	if m.IsCRD() || !bytes.Contains(m.JSON, []byte(`"containers"`)) {
		return nil
	}
	// Validation reports a field of the wrong type.
	if m.Kind == "Pod" {
		var template corev1.PodTemplateSpec
		_ = m.Decode(&template)
		return &template
	}
	var workload struct {
		Spec struct {
			Template    *corev1.PodTemplateSpec `json:"template"`
			JobTemplate struct {
				Spec struct {
					Template *corev1.PodTemplateSpec `json:"template"`
				} `json:"spec"`
			} `json:"jobTemplate"`
		} `json:"spec"`
	}
	_ = m.Decode(&workload)
	return cmp.Or(workload.Spec.Template, workload.Spec.JobTemplate.Spec.Template)
}

// pod is what a Service's selector sees of a pod template.
type pod struct {
	namespace string
	labels    labels.Set
}

func (p pod) equals(other pod) bool {
	return p.namespace == other.namespace && maps.Equal(p.labels, other.labels)
}

func listPods(resources []Resource) (pods []pod) {
	for _, r := range resources {
		if template := getPodTemplate(r.Manifest); template != nil {
			pods = append(pods, pod{r.Namespace, template.Labels})
		}
	}
	return pods
}

// service is a Service that has a selector.
type service struct {
	Resource
	selector map[string]string
}

func (s service) selects(p pod) bool {
	return s.Namespace == p.namespace && labels.ValidatedSetSelector(s.selector).Matches(p.labels)
}

// indexServices returns the Services with a selector, by "namespace/name".
func indexServices(resources []Resource) map[string]service {
	services := map[string]service{}
	for _, r := range resources {
		var decoded corev1.Service
		if r.Kind == "Service" && r.APIVersion == "v1" && r.Decode(&decoded) == nil && len(decoded.Spec.Selector) > 0 {
			services[r.Namespace+"/"+r.Name] = service{r, decoded.Spec.Selector}
		}
	}
	return services
}
