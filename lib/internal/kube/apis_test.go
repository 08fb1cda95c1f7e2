package kube

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
)

// Each getter of the typed clients takes a namespace exactly if its kind is namespaced.
func TestAPITableMatchesClientsAndLifecycleData(t *testing.T) {
	kinds := map[reflect.Type]schema.GroupVersionKind{}
	for kind, typ := range scheme.Scheme.AllKnownTypes() {
		kinds[reflect.PointerTo(typ)] = kind
	}
	checked := 0
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for getter := range group.Type.Out(0).Methods() {
			if getter.Type.NumOut() != 1 || getter.Type.Out(0).Kind() != reflect.Interface {
				continue
			}
			create, ok := getter.Type.Out(0).MethodByName("Create")
			if !ok {
				continue
			}
			typ := create.Type.Out(0)
			kind := kinds[typ]
			checked++
			if namespaced, builtin := IsNamespaced(kind.GroupKind()); !builtin || namespaced != (getter.Type.NumIn() == 1) {
				t.Errorf("%s: namespaced %v, built in %v", kind, namespaced, builtin)
			}
			if strings.Contains(kind.Version, "alpha") {
				continue
			}
			expected := api{removedIn: neverRemoved}
			object := reflect.New(typ.Elem()).Interface()
			if o, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
				_, expected.introducedIn = o.APILifecycleIntroduced()
			}
			if o, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
				_, expected.removedIn = o.APILifecycleRemoved()
			}
			_, watchable := getter.Type.Out(0).MethodByName("Watch")
			if !slices.ContainsFunc(listAPIs(), func(a api) bool {
				return a.apiVersion == kind.GroupVersion().String() && a.hasKind(kind.Kind) && a.introducedIn == expected.introducedIn && a.removedIn == expected.removedIn &&
					(watchable || a.flags&notWatchable != 0)
			}) {
				t.Errorf("%s: no row from 1.%d until 1.%d, watchable %v", kind, expected.introducedIn, expected.removedIn, watchable)
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d clients were found", checked)
	}
}

func TestBuiltinAPIs(t *testing.T) {
	for _, c := range []struct {
		version, api string
		expected     bool
	}{
		{"1.24.9", "policy/v1beta1/PodSecurityPolicy", true},
		{"v1.25.0+k3s1", "policy/v1beta1", false},
		{"1.22", "autoscaling/v2", false},
		{"1.23+", "autoscaling/v2/HorizontalPodAutoscaler", true},
		{"1.31.0", "flowcontrol.apiserver.k8s.io/v1beta3", true},
		{"1.33.0", "resource.k8s.io/v1beta1", false},
		{"1.34.0", "v1/Pod", true},
		{"1.34.0", "authorization.k8s.io/v1", false},
		{"", "apiregistration.k8s.io/v1/APIService", true},
	} {
		if _, actual := slices.BinarySearch(ListBuiltinAPIs(c.version), c.api); actual != c.expected {
			t.Errorf("%s in %q: %v", c.api, c.version, actual)
		}
	}
}

func TestFindRemoval(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind, version string
		expected                  Removal
	}{
		{"batch/v1beta1", "CronJob", "1.24.0", Removal{}},
		{"batch/v1beta1", "CronJob", "1.25.0", Removal{"1.25", "batch/v1"}},
		{"extensions/v1beta1", "Ingress", "1.34.0", Removal{"1.22", "networking.k8s.io/v1"}},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.34.0", Removal{"1.26", "autoscaling/v2"}},
		{"policy/v1beta1", "PodSecurityPolicy", "1.34.0", Removal{"1.25", ""}},
		{"example.com/v1", "Ingress", "1.34.0", Removal{}},
	} {
		if actual, removed := FindRemoval(c.apiVersion, c.kind, c.version); actual != c.expected || removed != (c.expected != Removal{}) {
			t.Errorf("%+v: actual %+v, %v", c, actual, removed)
		}
	}
}
