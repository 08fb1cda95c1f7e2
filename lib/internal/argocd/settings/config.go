package settings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	argosettings "github.com/argoproj/argo-cd/v3/util/settings"
	corev1 "k8s.io/api/core/v1"
	listers "k8s.io/client-go/listers/core/v1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/logfilter"
)

const (
	trackingMethodKey = "application.resourceTrackingMethod"
	instanceLabelKey  = "application.instanceLabelKey"
)

// isRelevantConfigKey reports whether key of argocd-cm affects rendering, diffing or
// checks. Login and UI keys, which may contain secrets, do not.
func isRelevantConfigKey(key string) bool {
	switch area, _, _ := strings.Cut(key, "."); area {
	case "resource", "kustomize", "jsonnet":
		return true
	}
	return slices.Contains([]string{
		trackingMethodKey, instanceLabelKey, "installationID", "helm.enable", "helm.valuesFileSchemes", "cluster.inClusterEnabled", "globalProjects",
	}, key)
}

// applyConfig fills in the fields that Argo CD derives from argocd-cm, and drops the keys that it rejects.
func (s *Settings) applyConfig() []fleet.Diagnostic {
	logfilter.SuppressLibraryLogs()
	if s.parseConfig(s.Config) == nil {
		return nil
	}
	var diagnostics []fleet.Diagnostic
	usable := map[string]Value{}
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		value := s.Config[key]
		usable[key] = value
		if err := s.parseConfig(usable); err != nil {
			delete(usable, key)
			diagnostics = append(diagnostics, fleet.CodeSettingsInvalid.Newf("%s in argocd-cm is ignored: %v", key, err).WithLocation(value.File, value.Line))
		}
	}
	s.Config = usable
	// usable has already been parsed without error.
	_ = s.parseConfig(usable)
	return diagnostics
}

// parseConfig sets the derived fields of s from config, using Argo CD's SettingsManager.
func (s *Settings) parseConfig(config map[string]Value) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashes Argo CD: %v", cause)
		}
	}()
	manager := newOfflineManager(config)
	var (
		kustomize *v1alpha1.KustomizeOptions
		helm      *v1alpha1.HelmOptions
	)
	err = errors.Join(
		assignResult(&s.Tracking.Method, manager.GetTrackingMethod),
		assignResult(&s.Tracking.LabelKey, manager.GetAppInstanceLabelKey),
		assignResult(&s.Tracking.InstallationID, manager.GetInstallationID),
		assignResult(&s.EnabledSourceTypes, manager.GetEnabledSourceTypes),
		assignResult(&s.Overrides, manager.GetResourceOverrides),
		assignResult(&s.Filter, manager.GetResourcesFilter),
		assignResult(&s.InClusterEnabled, manager.IsInClusterEnabled),
		assignResult(&kustomize, manager.GetKustomizeSettings),
		assignResult(&helm, manager.GetHelmSettings),
	)
	if err != nil {
		return err
	}
	s.KustomizeBuildOptions, s.ValueFileSchemes = kustomize.BuildOptions, helm.ValuesFileSchemes
	s.KustomizeVersions = kustomize.Versions
	s.SensitiveAnnotations = manager.GetSensitiveAnnotations()
	return assignResult(&s.CompareOptions, manager.GetResourceCompareOptions)
}

func assignResult[T any](target *T, getter func() (T, error)) (err error) {
	*target, err = getter()
	return err
}

// newOfflineManager returns a SettingsManager that reads config. It writes the listers to private fields, because the
// public route, a fake clientset, waits for informers to sync: 102 ms per manager, compared with 0.014 ms.
func newOfflineManager(config map[string]Value) *argosettings.SettingsManager {
	configMap := &corev1.ConfigMap{Data: map[string]string{}}
	configMap.Name = common.ArgoCDConfigMapName
	for key, value := range config {
		configMap.Data[key] = value.Text
	}
	manager := argosettings.NewSettingsManager(context.Background(), nil, "")
	set := func(name string, lister any) {
		field := reflect.ValueOf(manager).Elem().FieldByName(name)
		reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().Set(reflect.ValueOf(lister))
	}
	set("configmaps", singleConfigMapLister{configMap: configMap})
	set("secrets", listers.NewSecretLister(nil))
	return manager
}

// singleConfigMapLister returns configMap for every namespace and name.
type singleConfigMapLister struct {
	listers.ConfigMapNamespaceLister
	configMap *corev1.ConfigMap
}

func (l singleConfigMapLister) ConfigMaps(string) listers.ConfigMapNamespaceLister { return l }

func (l singleConfigMapLister) Get(string) (*corev1.ConfigMap, error) { return l.configMap, nil }
