//go:build cluster

package cluster

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

const kubeconfigFormat = `{apiVersion: v1, kind: Config, current-context: suite,
  contexts: [{name: suite, context: {cluster: suite, user: suite, namespace: argocd}}],
  clusters: [{name: suite, cluster: {server: %q, insecure-skip-tls-verify: true}}],
  users: [{name: suite, user: {token: %q}}]}`

// apiServer is a kube-apiserver with its own etcd, and a client of it.
type apiServer struct {
	*supervisor
	url, token string
	client     *http.Client
	// version is the Kubernetes release, such as 1.34.3.
	version string
	// resources caches the discovery document of each API version.
	resources map[string][]apiResource
}

type apiResource struct {
	Name, Kind string
	Namespaced bool
	Verbs      []string
}

// statusError is a response with a status other than 2xx.
type statusError struct {
	Code    int
	Message string
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Code, e.Message) }

// startAPIServer returns a ready server that has Argo CD's CRDs and the objects of installation.yaml.
func startAPIServer(t *testing.T) *apiServer {
	t.Helper()
	ports := allocatePorts(t, 3)
	etcdURL, peerURL := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	s := &apiServer{
		supervisor: newSupervisor(t), url: "https://127.0.0.1:" + ports[2], token: rand.Text(), resources: map[string][]apiResource{},
		// The server generates a self-signed certificate.
		client: &http.Client{Timeout: waitTimeout, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	s.writeCredentials(t)
	s.startServer(t, "etcd", "--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls="+peerURL)
	s.startServer(t, "kube-apiserver", "--etcd-servers="+etcdURL, "--secure-port="+ports[2], "--cert-dir=tls",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--token-auth-file=users.csv", "--anonymous-auth=false", "--allow-privileged", "--service-cluster-ip-range=10.96.0.0/12",
		"--service-account-issuer=suite", "--service-account-key-file=signing.pem", "--service-account-signing-key-file=signing.pem",
		// These plugins depend on controllers that do not run, or on objects that a repository does not have to contain.
		"--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection,Priority,RuntimeClass,PersistentVolumeClaimResize")
	s.waitUntil(t, func() error {
		_, err := s.sendRequest(http.MethodGet, "/readyz", "", nil)
		return err
	})
	release := getJSON[struct{ GitVersion string }](t, s, "/version").GitVersion
	s.version, _, _ = strings.Cut(strings.TrimPrefix(release, "v"), "-")

	module, err := runCommand(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3"))
	requireNoError(t, err)
	for _, name := range []string{"application", "applicationset", "appproject"} {
		file := filepath.Join(string(bytes.TrimSpace(module)), "manifests", "crds", name+"-crd.yaml")
		requireNoError(t, s.runKubectl(t, nil, "create", "--validate=false", "-f", file))
	}
	s.waitForCRDs(t)
	s.applyObjects(t, readFixture[[]object](t, "installation.yaml"))
	return s
}

func (s *apiServer) writeCredentials(t *testing.T) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	requireNoError(t, err)
	encodedKey, err := x509.MarshalECPrivateKey(key)
	requireNoError(t, err)
	for name, content := range map[string][]byte{
		"signing.pem": pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encodedKey}),
		"users.csv":   []byte(s.token + ",suite,suite,system:masters\n"),
		"kubeconfig":  fmt.Appendf(nil, kubeconfigFormat, s.url, s.token),
	} {
		writeFile(t, filepath.Join(s.directory, name), content, 0o600)
	}
}

func (s *apiServer) waitForCRDs(t *testing.T) {
	t.Helper()
	s.waitUntil(t, func() error { return s.runKubectl(t, nil, "wait", "crd", "--all", "--for=condition=Established") })
}

// newKubectlCommand prepares kubectl with objects on its standard input.
func (s *apiServer) newKubectlCommand(t *testing.T, objects []object, arguments ...string) *exec.Cmd {
	t.Helper()
	command := s.newCommand(t, "kubectl", arguments...)
	command.Stdin = bytes.NewReader(encodeDocuments(t, objects))
	return command
}

func (s *apiServer) runKubectl(t *testing.T, objects []object, arguments ...string) error {
	t.Helper()
	_, err := runCommand(s.newKubectlCommand(t, objects, arguments...))
	return err
}

// applyObjects stores objects with a client-side apply, which is Argo CD's default.
func (s *apiServer) applyObjects(t *testing.T, objects []object) {
	t.Helper()
	requireNoError(t, s.runKubectl(t, objects, "apply", "--validate=false", "-f", "-"))
}

// sendRequest returns the response body, or a *statusError if the server rejects the request.
func (s *apiServer) sendRequest(method, urlPath, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, s.url+urlPath, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {contentType}}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return content, err
	}
	status := &statusError{Code: response.StatusCode}
	if json.Unmarshal(content, status) != nil {
		status.Message = string(content)
	}
	return nil, status
}

func (s *apiServer) sendMergePatch(urlPath, patch string) error {
	_, err := s.sendRequest(http.MethodPatch, urlPath, "application/merge-patch+json", []byte(patch))
	return err
}

func getJSON[T any](t *testing.T, s *apiServer, urlPath string) (result T) {
	t.Helper()
	content, err := s.sendRequest(http.MethodGet, urlPath, "", nil)
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(content, &result))
	return result
}

func formatAPIPath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

func (s *apiServer) listResources(t *testing.T, apiVersion string) []apiResource {
	t.Helper()
	if s.resources[apiVersion] == nil {
		s.resources[apiVersion] = getJSON[struct{ Resources []apiResource }](t, s, formatAPIPath(apiVersion)).Resources
	}
	return s.resources[apiVersion]
}

// getCollectionPath returns the URL path to which manifest is posted.
func (s *apiServer) getCollectionPath(t *testing.T, manifest object) string {
	t.Helper()
	apiVersion, kind := manifest.getString("apiVersion"), manifest.getString("kind")
	for _, resource := range s.listResources(t, apiVersion) {
		if resource.Kind != kind || strings.Contains(resource.Name, "/") {
			continue
		}
		if resource.Namespaced {
			return path.Join(formatAPIPath(apiVersion), "namespaces", manifest.getString("metadata/namespace"), resource.Name)
		}
		return path.Join(formatAPIPath(apiVersion), resource.Name)
	}
	t.Fatalf("the server has no kind %s in %s", kind, apiVersion)
	return ""
}

func (s *apiServer) getObjectPath(t *testing.T, manifest object) string {
	t.Helper()
	return s.getCollectionPath(t, manifest) + "/" + manifest.getString("metadata/name")
}

// bindClaims gives every claim the status that a provisioner would: Bound, at the requested size.
func (s *apiServer) bindClaims(t *testing.T) {
	t.Helper()
	for _, claim := range getJSON[struct{ Items []object }](t, s, "/api/v1/persistentvolumeclaims").Items {
		claim["apiVersion"], claim["kind"] = "v1", "PersistentVolumeClaim"
		patch := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, claim.getString("spec/resources/requests/storage"))
		requireNoError(t, s.sendMergePatch(s.getObjectPath(t, claim)+"/status", patch))
	}
}
