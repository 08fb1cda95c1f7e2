package settings

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/common"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// Repository contains the fields of a repository Secret, without credentials.
type Repository struct {
	Name, URL string
	// Type is "git", "helm" or "oci".
	Type      string
	Project   string
	EnableOCI bool
	// Template marks credentials for every repository whose URL starts with this one.
	Template bool
}

// HelmRepositories returns the URLs of the named Helm repositories, which
// chart dependencies may refer to as "@name" or "alias:name".
func (s *Settings) HelmRepositories() map[string]string {
	urls := map[string]string{}
	for _, r := range s.Repositories {
		if r.Type == "helm" && r.Name != "" && !r.Template {
			urls[r.Name] = r.URL
		}
	}
	return urls
}

// ClusterFromSecret reads the fields of a cluster Secret that are not secret.
func ClusterFromSecret(m manifest.Manifest) (Cluster, error) {
	secret, ok, err := decodeSecret(m)
	if err == nil && (!ok || secret.category != categoryCluster) {
		err = fmt.Errorf("it is missing the label %s: cluster", common.LabelKeySecretType)
	}
	if err == nil && secret.data["server"] == "" {
		err = errors.New("it has no server")
	}
	return secret.toCluster(), err
}

func (f *collector) readSecret(object Object, from origin) error {
	secret, ok, err := decodeSecret(object.Manifest)
	if ok && secret.data["server"]+secret.data["url"] != "" {
		secret.origin = from
		f.entries = append(f.entries, secret)
	}
	return err
}

// decodeSecret decodes the public fields of a cluster or repository Secret, and no others.
func decodeSecret(m manifest.Manifest) (decoded settingSource, ok bool, err error) {
	var secret struct {
		Metadata         struct{ Labels, Annotations map[string]any }
		Data, StringData map[string]any
		// SOPS is set in a file whose values are encrypted.
		SOPS any
	}
	if err := json.Unmarshal(m.JSON, &secret); err != nil || secret.SOPS != nil {
		return settingSource{}, false, err
	}
	decoded = settingSource{name: m.Name, data: map[string]string{}, labels: formatScalars(secret.Metadata.Labels), annotations: formatScalars(secret.Metadata.Annotations)}
	// This annotation contains a copy of the whole Secret.
	delete(decoded.annotations, corev1.LastAppliedConfigAnnotation)

	var public []string
	switch decoded.labels[common.LabelKeySecretType] {
	case common.LabelValueSecretTypeCluster:
		decoded.category, public = categoryCluster, []string{"name", "server", "namespaces", "clusterResources", "project"}
	case common.LabelValueSecretTypeRepository, common.LabelValueSecretTypeRepoCreds:
		decoded.category, public = categoryRepository, []string{"name", "url", "type", "project", "enableOCI"}
	default:
		return settingSource{}, false, nil
	}
	for _, key := range public {
		if plain, set := secret.StringData[key]; set && !strings.HasPrefix(formatScalar(plain), "masked:") {
			decoded.data[key] = formatScalar(plain)
		} else if encoded := formatScalar(secret.Data[key]); encoded != "" && !strings.HasPrefix(encoded, "masked:") {
			plain, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return settingSource{}, false, fmt.Errorf("data.%s is not base64", key)
			}
			decoded.data[key] = string(plain)
		}
	}
	return decoded, true, nil
}

// listSecrets returns the highest-precedence entry for each Secret name in category.
func (f *collector) listSecrets(category category) []settingSource {
	var distinct []settingSource
	seen := map[string]bool{}
	for _, secret := range f.listByCategory(category) {
		if !seen[secret.name] {
			seen[secret.name] = true
			distinct = append(distinct, secret)
		}
	}
	return distinct
}

// checkSecrets reports Secrets with conflicting declarations of equal precedence.
func (f *collector) checkSecrets() {
	firstByName := map[string]settingSource{}
	for _, secret := range slices.Concat(f.listByCategory(categoryCluster), f.listByCategory(categoryRepository)) {
		first, seen := firstByName[secret.name]
		if !seen {
			firstByName[secret.name] = secret
		} else if first.precedence == secret.precedence && (!maps.Equal(first.data, secret.data) || !maps.Equal(first.labels, secret.labels)) {
			f.reportConflict("Secret "+secret.name, first.description, secret.origin)
		}
	}
}

func (f *collector) listClusters() []Cluster {
	var clusters []Cluster
	for _, secret := range f.listSecrets(categoryCluster) {
		clusters = append(clusters, secret.toCluster())
	}
	return clusters
}

func (secret settingSource) toCluster() Cluster {
	labels := maps.Clone(secret.labels)
	delete(labels, common.LabelKeySecretType)
	return Cluster{
		Name: secret.data["name"], Server: secret.data["server"], Project: secret.data["project"],
		Labels: labels, Annotations: secret.annotations,
		Namespaces: splitList(secret.data["namespaces"]), ClusterResources: secret.data["clusterResources"] == "true",
	}
}

func (f *collector) listRepositories() []Repository {
	var repositories []Repository
	for _, secret := range f.listSecrets(categoryRepository) {
		repositories = append(repositories, Repository{
			Name: secret.data["name"], URL: repourl.Redact(strings.TrimSpace(secret.data["url"])),
			Type: cmp.Or(secret.data["type"], "git"), Project: secret.data["project"],
			EnableOCI: secret.data["enableOCI"] == "true",
			Template:  secret.labels[common.LabelKeySecretType] == common.LabelValueSecretTypeRepoCreds,
		})
	}
	slices.SortStableFunc(repositories, func(a, b Repository) int { return cmp.Compare(a.URL, b.URL) })
	return repositories
}
