package remote_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

func buildLayer(content string) []byte { return remotetest.Archive(remotetest.Files{"f": content}) }

func TestArtifacts(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	first := registry.PushArtifact("team/app", "1.0.0", buildLayer("one"))
	registry.PushArtifact("team/app", "1.1.0", buildLayer("two"))
	registry.PushArtifact("team/app", "1.x", buildLayer("named"))
	registry.PushArtifact("team/app", "my_tag", buildLayer("before"))
	registry.PushArtifact("team/app", "double", buildLayer("a"), buildLayer("b"))
	registry.PushLayers("team/app", "docker", "application/vnd.docker.image.rootfs.diff.tar+gzip", buildLayer("a"))
	registry.PushChart("team/web", "1.0.0")
	server := remotetest.Serve(t, registry, remotetest.Options{TLS: true, Password: secret})
	url, options := "oci://"+server.Host+"/team/app", runOptions{CacheDir: t.TempDir(), Credentials: remotetest.Credentials(t, server.Credential())}

	r := startRun(t, options)
	for revision, expected := range map[string]string{"1.0.0": "one", first: "one", "^1": "two", "1.x": "named", "my_tag": "before"} {
		assertEqual(t, r.readFile(url, revision, "f"), expected)
	}
	snapshot, err := r.Repository(t.Context(), url, "1.0.0")
	requireNoError(t, err)
	assertEqual(t, []string{snapshot.URL, snapshot.Revision}, []string{url, first})
	assertEqual(t, r.readFile("oci://"+server.Host+"/team/web", "1.0.0", "values.yaml"), "color: grey\n")
	assertErrorContains(t, r.readFile(url, "double", "f"), "has 2 layers")
	assertErrorContains(t, r.readFile(url, "docker", "f"), "is not one that Argo CD allows")
	assertErrorContains(t, r.readFile(url, "absent", "f"), url+" at absent", "404")
	assertErrorContains(t, r.readFile(url, "^7", "f"), "tags is in the range")
	assertErrorContains(t, r.readFile(url, "", "f"), "targetRevision must be")
	assertErrorContains(t, r.readChartVersion(server.Host+"/team", "app", "1.0.0"), "no layer that is a Helm chart")

	registry.PushArtifact("team/app", "my_tag", buildLayer("after"))
	assertEqual(t, startRun(t, options).readFile(url, "my_tag", "f"), "after")
	options.Offline = true
	assertEqual(t, startRun(t, options).readFile(url, "my_tag", "f"), "after")
}

func TestRegistryDigestMismatchIsRejected(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	digest := registry.PushArtifact("app", "v1", buildLayer("one"))
	for _, part := range []string{"/blobs/", "/manifests/"} {
		server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			response := httptest.NewRecorder()
			registry.ServeHTTP(response, r)
			if strings.Contains(r.URL.Path, part) {
				response.Body.Bytes()[4]++
			}
			w.Header().Set("Content-Type", response.Header().Get("Content-Type"))
			_, _ = w.Write(response.Body.Bytes())
		}), remotetest.Options{})
		r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential())})
		assertErrorContains(t, r.readFile("oci://"+server.Host+"/app", digest, "f"), server.Host, "corrupt or replaced")
		r.assertCacheEmpty()
	}
}

// Large registries serve tokens and blobs from separate hosts.
func TestTokenServicesAndBlobStores(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	registry.PushChart("team/web", "1.0.0")
	tokens := remotetest.Serve(t, serveText(`{"token": "pass"}`), remotetest.Options{Password: secret})
	blobs := remotetest.Serve(t, registry, remotetest.Options{})
	server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer pass":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, tokens.URL))
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, blobs.URL+r.URL.Path, http.StatusTemporaryRedirect)
		default:
			registry.ServeHTTP(w, r)
		}
	}), remotetest.Options{})
	plain := remotetest.Credentials(t, server.Credential())
	login := base64.StdEncoding.EncodeToString([]byte("ci:" + secret))
	config := remotetest.WriteFile(t, "config.json", fmt.Sprintf("\ufeff"+`{"credsStore": "absent", "auths": {%q: {"auth": %q}}}`, server.Host, login))
	try := func(options runOptions) string {
		options.Credentials = plain
		return startRun(t, options, "TOKEN="+secret).readChartVersion(server.Host+"/team", "web", "1.0.0")
	}
	assertEqual(t, try(runOptions{RegistryConfig: config}), "1.0.0")
	assertEqual(t, try(runOptions{Tokens: []string{server.Host + "/team=TOKEN"}}), "1.0.0")
	assertErrorContains(t, try(runOptions{Tokens: []string{server.Host + "/other=TOKEN"}}), "401")
	assertErrorContains(t, try(runOptions{Tokens: []string{"https://" + server.Host + "=TOKEN"}}), "401")
	for _, request := range blobs.Requests() {
		assertEqual(t, request.Header.Get("Authorization"), "")
	}
	allowed := []string{"oci://" + server.Host + "/team", tokens.URL, blobs.URL}
	assertEqual(t, try(runOptions{RegistryConfig: config, AllowURLs: allowed}), "1.0.0")
	assertErrorContains(t, try(runOptions{RegistryConfig: config, AllowURLs: allowed[:2]}), blobs.URL, "under no --allow-url")
}

func TestCAFileCoversRedirectTargets(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	registry.PushArtifact("app", "v1", buildLayer("one"))
	blobs := remotetest.Serve(t, registry, remotetest.Options{TLS: true})
	server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/blobs/") {
			http.Redirect(w, r, blobs.URL+r.URL.Path, http.StatusTemporaryRedirect)
		} else {
			registry.ServeHTTP(w, r)
		}
	}), remotetest.Options{TLS: true})
	r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential())})
	assertEqual(t, r.readFile("oci://"+server.Host+"/app", "v1", "f"), "one")
	assertErrorContains(t, r.readFile("oci://"+blobs.Host+"/app", "v1", "f"), "caFile")
}

func TestTagListPagination(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	registry.PushArtifact("app", "1.2.0", buildLayer("one"))
	resolve := func(list func(w http.ResponseWriter, page string)) string {
		server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/tags/list") {
				list(w, r.URL.Query().Get("page"))
			} else {
				registry.ServeHTTP(w, r)
			}
		}), remotetest.Options{})
		return startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential())}).readFile("oci://"+server.Host+"/app", "^1", "f")
	}
	next := func(w http.ResponseWriter, tags string) {
		w.Header().Set("Link", `</v2/app/tags/list?page=next>; rel="next"`)
		_, _ = io.WriteString(w, `{"tags": `+tags+`}`)
	}

	assertEqual(t, resolve(func(w http.ResponseWriter, page string) {
		if page == "" {
			next(w, `["1.0.0"]`)
		} else {
			_, _ = io.WriteString(w, `{"tags": [`+strings.Repeat(`"`+strings.Repeat("x", 100)+`",`, 50_000)+`"1.2.0"]}`)
		}
	}), "one")
	assertErrorContains(t, resolve(func(w http.ResponseWriter, _ string) { next(w, "null") }), "limit of 2000 pages")
}

func TestArchiveSizeLimit(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	registry.PushArtifact("app", "v1", buildLayer(strings.Repeat("x", 2<<20)))
	server := remotetest.Serve(t, registry, remotetest.Options{})
	r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential()), MaxArchiveBytes: 1 << 20})
	assertErrorContains(t, r.readFile("oci://"+server.Host+"/app", "v1", "f"), "limit of 1048576 bytes")
	r.assertCacheEmpty()
}
