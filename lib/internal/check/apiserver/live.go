package apiserver

import (
	"cmp"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/runtime"
	apiservice "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// Placeholders for the values that a cluster allocates to a Service.
const (
	allocatedIPv4     = "192.0.2.1"
	allocatedIPv6     = "2001:db8::1"
	allocatedNodePort = 65535
)

// allocateService fills in the fields that the Service registry allocates, or retains from live, before
// validation. That code is unexported and needs etcd. live is nil for a create. Other kinds are not modified.
func allocateService(object, live runtime.Object) {
	service, isService := object.(*core.Service)
	if !isService {
		return
	}
	spec, liveSpec := &service.Spec, core.ServiceSpec{}
	if liveService, isUpdate := live.(*core.Service); isUpdate {
		liveSpec = liveService.Spec
	}
	if spec.HealthCheckNodePort == 0 && apiservice.NeedsHealthCheck(service) {
		spec.HealthCheckNodePort = cmp.Or(liveSpec.HealthCheckNodePort, allocatedNodePort)
	}
	if spec.Type != core.ServiceTypeExternalName {
		if len(spec.IPFamilies) == 0 {
			spec.IPFamilies = liveSpec.IPFamilies
			spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, liveSpec.IPFamilyPolicy)
		}
		spec.ClusterIP = cmp.Or(spec.ClusterIP, liveSpec.ClusterIP)
		if len(spec.ClusterIPs) == 0 {
			spec.ClusterIPs = liveSpec.ClusterIPs
		}
		if spec.ClusterIP == "" && len(spec.ClusterIPs) == 0 {
			spec.ClusterIP = allocatedIPv4
			if len(spec.IPFamilies) > 0 && spec.IPFamilies[0] == core.IPv6Protocol {
				spec.ClusterIP = allocatedIPv6
			}
		}
	}
	switch hasStaleList := spec.ClusterIP != liveSpec.ClusterIP && len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] == liveSpec.ClusterIP; {
	case spec.ClusterIP == "" && hasStaleList:
		spec.ClusterIPs = nil
	case spec.ClusterIP != "" && (hasStaleList || len(spec.ClusterIPs) == 0):
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
}

// reconcileObject sets the fields of live that controllers set and update validation reads. desired is its next version.
func reconcileObject(live, desired runtime.Object) {
	switch live := live.(type) {
	case *core.PersistentVolumeClaim:
		// A manifest that starts to name a volume is assumed to name the bound one.
		if desired, isClaim := desired.(*core.PersistentVolumeClaim); isClaim {
			live.Spec.VolumeName = cmp.Or(live.Spec.VolumeName, desired.Spec.VolumeName, "pvc-"+generatedUID)
		}
		live.Status.Phase, live.Status.Capacity = core.ClaimBound, live.Spec.Resources.Requests.DeepCopy()
	case *apiextensions.CustomResourceDefinition:
		live.Status.AcceptedNames = live.Spec.Names
		live.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{{Type: apiextensions.Established, Status: apiextensions.ConditionTrue}}
	}
}
