package reference

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Records returns the Applications of drydock's stream by namespace/name.
func Records(stream []byte) (map[string]*fleet.Application, error) {
	records := map[string]*fleet.Application{}
	for reader := fleet.NewReader(bytes.NewReader(stream)); ; {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		if app, ok := record.(*fleet.Application); ok {
			records[app.Namespace+"/"+app.Name] = app
		}
	}
}

// Difference shows how drydock's record differs from Argo CD's objects, and is
// empty if it does not. Object order is ignored, as in the controller.
func Difference(argoCDObjects []*unstructured.Unstructured, drydockObjects *fleet.Application) (string, error) {
	objects, err := decodeManifests(drydockObjects.Manifests)
	expected, argoCDErr := formatSorted(argoCDObjects)
	actual, drydockErr := formatSorted(objects)
	return cmp.Diff(expected, actual), errors.Join(err, argoCDErr, drydockErr)
}

func decodeManifests[Text ~string | ~[]byte](manifests []Text) ([]*unstructured.Unstructured, error) {
	objects := make([]*unstructured.Unstructured, len(manifests))
	for i, manifest := range manifests {
		var err error
		if objects[i], err = v1alpha1.UnmarshalToUnstructured(string(manifest)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func formatSorted(objects []*unstructured.Unstructured) (string, error) {
	var texts []string
	for _, object := range objects {
		text, err := json.MarshalIndent(object.Object, "", " ")
		if err != nil {
			return "", err
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n"), nil
}
