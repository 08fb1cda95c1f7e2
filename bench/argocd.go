package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/utils/kube"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectl-drydock/drydock/internal/reference"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// argoCDOutput maps an Application's namespace/name to the objects that Argo CD rendered.
type argoCDOutput map[string][]*unstructured.Unstructured

// renderWithArgoCD renders the root Applications in dir and their descendants, up to GOMAXPROCS concurrently. A child starts when its
// parent finishes.
func renderWithArgoCD(ctx context.Context, dir string) (argoCDOutput, error) {
	roots, err := readRoots(filepath.Join(dir, rootsDirectory))
	if err != nil {
		return nil, err
	}
	argoCD := reference.ArgoCD{Cluster: reference.Cluster{KubeVersion: kubeVersion, ClusterScoped: []string{"CustomResourceDefinition"}}}
	semaphore := make(chan struct{}, runtime.GOMAXPROCS(0))
	render := func(object *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
		semaphore <- struct{}{}
		defer func() { <-semaphore }()
		var app v1alpha1.Application
		if err := k8sruntime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &app); err != nil {
			return nil, err
		}
		return argoCD.Render(ctx, &app, reference.CheckedOut(dir, ""))
	}

	var (
		all            = argoCDOutput{}
		firstErr       error
		mu             sync.Mutex
		group          sync.WaitGroup
		renderChildren func([]*unstructured.Unstructured)
	)
	renderChildren = func(objects []*unstructured.Unstructured) {
		for _, object := range objects {
			if object.GroupVersionKind() != v1alpha1.ApplicationSchemaGroupVersionKind {
				continue
			}
			group.Go(func() {
				output, err := render(object)
				renderChildren(output)
				mu.Lock()
				defer mu.Unlock()
				all[object.GetNamespace()+"/"+object.GetName()] = output
				if err != nil {
					firstErr = cmp.Or(firstErr, fmt.Errorf("rendering %s with Argo CD: %w", object.GetName(), err))
				}
			})
		}
	}
	renderChildren(roots)
	group.Wait()
	return all, firstErr
}

func readRoots(dir string) ([]*unstructured.Unstructured, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, text...)
	}
	return kube.SplitYAML(all)
}

// verifyRecords returns an error unless records contains the same objects as r, so that both timings cover equal work.
func (r argoCDOutput) verifyRecords(records map[string]*fleet.Application) error {
	if len(records) != len(r) {
		return fmt.Errorf("drydock found %d Applications, and Argo CD %d", len(records), len(r))
	}
	for name, objects := range r {
		if records[name] == nil {
			return errors.New("drydock did not find " + name)
		}
		if difference, err := reference.Difference(objects, records[name]); err != nil || difference != "" {
			return errors.Join(fmt.Errorf("%s differs (-Argo CD +drydock):\n%.2000s", name, difference), err)
		}
	}
	return nil
}

// kubeVersion is the Kubernetes version that both sides render for.
const kubeVersion = "1.37.0"
