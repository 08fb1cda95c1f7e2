package references

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// target is an object that can be referred to, or one key of a ConfigMap or a Secret.
type target struct{ kind, namespace, name, key string }

func (t target) withoutKey() target {
	t.key = ""
	return t
}

func (t target) String() string {
	text := t.kind + " " + t.namespace + "/" + t.name
	if t.key != "" {
		return "the key " + t.key + " of " + text
	}
	return text
}

// hasGeneratedName reports whether the name ends in Kustomize's content hash.
func (t target) hasGeneratedName() bool {
	const hashLength = 10
	suffix := t.name[strings.LastIndexByte(t.name, '-')+1:]
	return len(suffix) == hashLength && strings.Trim(suffix, "2456789bcdfghkmt") == ""
}

// listTargets returns m, and its keys if it is a ConfigMap or a Secret.
func listTargets(m manifest.Manifest) []target {
	// The cluster creates the default ServiceAccount again.
	if m.Namespace == "" || m.Kind == "ServiceAccount" && m.Name == "default" {
		return nil
	}
	targets := []target{{kind: m.Kind, namespace: m.Namespace, name: m.Name}}
	if m.Kind != "ConfigMap" && m.Kind != "Secret" {
		return targets
	}
	var content struct {
		Data       map[string]jsontext.Value `json:"data"`
		StringData map[string]jsontext.Value `json:"stringData"`
		BinaryData map[string]jsontext.Value `json:"binaryData"`
	}
	_ = m.Decode(&content) // Validation reports a field of the wrong type.
	for _, values := range []map[string]jsontext.Value{content.Data, content.StringData, content.BinaryData} {
		for key := range values {
			targets = append(targets, target{m.Kind, m.Namespace, m.Name, key})
		}
	}
	return targets
}

// getGeneratedSecret returns the Secret that a controller creates from m, whose keys are unknown.
func getGeneratedSecret(m manifest.Manifest) (secret target, isGenerated bool) {
	if !slices.Contains([]string{"ExternalSecret", "SealedSecret", "Certificate"}, m.Kind) {
		return target{}, false
	}
	var content struct {
		Spec struct {
			SecretName string                      `json:"secretName"`
			Target     corev1.LocalObjectReference `json:"target"`
		} `json:"spec"`
	}
	_ = m.Decode(&content) // Validation reports a field of the wrong type.
	return target{kind: "Secret", namespace: m.Namespace, name: cmp.Or(content.Spec.SecretName, content.Spec.Target.Name, m.Name)}, true
}

// listRequirements returns the targets without which m does not work.
func listRequirements(m manifest.Manifest) []target {
	r := requirements{namespace: m.Namespace}
	switch m.Kind {
	case "Ingress":
		var ingress networkingv1.Ingress
		_ = m.Decode(&ingress) // Validation reports a field of the wrong type.
		r.addIngress(&ingress.Spec)
	case "HorizontalPodAutoscaler", "ScaledObject":
		var autoscaler struct {
			Spec struct {
				Target corev1.TypedLocalObjectReference `json:"scaleTargetRef"`
			} `json:"spec"`
		}
		_ = m.Decode(&autoscaler) // Validation reports a field of the wrong type.
		r.add(cmp.Or(autoscaler.Spec.Target.Kind, "Deployment"), autoscaler.Spec.Target.Name, nil)
	default:
		if template := getPodTemplate(m); template != nil {
			r.addPod(&template.Spec)
		}
	}
	return r.targets
}

type requirements struct {
	namespace string
	targets   []target
}

// add requires an object and keys in it, unless the reference is optional.
func (r *requirements) add(kind, name string, isOptional *bool, keys ...string) {
	if isOptional != nil && *isOptional {
		return
	}
	for _, key := range append([]string{""}, keys...) {
		r.targets = append(r.targets, target{kind, r.namespace, name, key})
	}
}

func (r *requirements) addIngress(spec *networkingv1.IngressSpec) {
	backends := []*networkingv1.IngressBackend{spec.DefaultBackend}
	for _, rule := range spec.Rules {
		for _, path := range cmp.Or(rule.HTTP, &networkingv1.HTTPIngressRuleValue{}).Paths {
			backends = append(backends, &path.Backend)
		}
	}
	for _, backend := range backends {
		if backend != nil && backend.Service != nil {
			r.add("Service", backend.Service.Name, nil)
		}
	}
}

func (r *requirements) addPod(spec *corev1.PodSpec) {
	r.add("ServiceAccount", cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount), nil)
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, source := range container.EnvFrom {
			if ref := source.ConfigMapRef; ref != nil {
				r.add("ConfigMap", ref.Name, ref.Optional)
			}
			if ref := source.SecretRef; ref != nil {
				r.add("Secret", ref.Name, ref.Optional)
			}
		}
		for _, variable := range container.Env {
			source := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{})
			if ref := source.ConfigMapKeyRef; ref != nil {
				r.add("ConfigMap", ref.Name, ref.Optional, ref.Key)
			}
			if ref := source.SecretKeyRef; ref != nil {
				r.add("Secret", ref.Name, ref.Optional, ref.Key)
			}
		}
	}
	for _, volume := range spec.Volumes {
		r.addVolume(&volume.VolumeSource)
	}
}

func (r *requirements) addVolume(volume *corev1.VolumeSource) {
	switch {
	case volume.ConfigMap != nil:
		r.add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional, listKeys(volume.ConfigMap.Items)...)
	case volume.Secret != nil:
		r.add("Secret", volume.Secret.SecretName, volume.Secret.Optional, listKeys(volume.Secret.Items)...)
	case volume.PersistentVolumeClaim != nil:
		r.add("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if ref := source.ConfigMap; ref != nil {
				r.add("ConfigMap", ref.Name, ref.Optional, listKeys(ref.Items)...)
			}
			if ref := source.Secret; ref != nil {
				r.add("Secret", ref.Name, ref.Optional, listKeys(ref.Items)...)
			}
		}
	}
}

func listKeys(items []corev1.KeyToPath) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}
