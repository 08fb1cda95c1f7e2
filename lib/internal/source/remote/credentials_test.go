package remote_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote"
)

// echoCredentials responds with the request's credentials. For /to?URL it redirects to URL.
func echoCredentials(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/to") {
		http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		return
	}
	_, _ = w.Write([]byte(r.Header.Get("Authorization") + r.Referer()))
}

func TestCredentialIsScopedToURLPrefix(t *testing.T) {
	server := remotetest.Serve(t, http.HandlerFunc(echoCredentials), remotetest.Options{})
	other := remotetest.Serve(t, http.HandlerFunc(echoCredentials), remotetest.Options{})
	r := startRun(t, runOptions{Tokens: []string{server.URL + "/org=A", server.URL + "/org/inner/=B"}}, "A=a\n", "B=b")
	for path, expected := range map[string]string{
		"/org": "Bearer a", "/org/f": "Bearer a", "/org/inner/f": "Bearer b", "/org/to?/org/inner/f": "Bearer b",
		"/organ/f": "", "/f": "", "/org/../f": "", "/org/%2e%2e/f": "", "/org/to?/f": "", "/org/to?" + other.URL + "/org/f": "",
	} {
		if actual := r.downloadText(server.URL + path); actual != expected {
			t.Errorf("%s was sent %q, expected %q", path, actual, expected)
		}
	}
	assertEqual(t, r.downloadText("http://ci:"+secret+"@"+server.Host+"/to?"+other.URL), "")
}

func TestTokenAuthenticatesToEveryServerType(t *testing.T) {
	root, _, _ := createSingleCommitRepository(t)
	for _, options := range []remotetest.Options{{Password: secret}, {Bearer: secret}} {
		git, file := remotetest.Serve(t, remotetest.GitHandler(t, root), options), remotetest.Serve(t, serveText("content"), options)
		options := runOptions{Tokens: []string{git.URL + "/org/repo=TOKEN", file.URL + "=TOKEN"}}
		r := startRun(t, options, "TOKEN="+secret)
		assertEqual(t, r.readFile(git.URL+"/org/repo.git", "main", "f"), "one")
		assertEqual(t, r.downloadText(file.URL), "content")
		assertErrorContains(t, startRun(t, options, "TOKEN=not-"+secret).downloadText(file.URL), "401")
		assertErrorContains(t, startRun(t, runOptions{Tokens: []string{file.URL + "=" + secret}}).downloadText(file.URL), "is not set")
	}
}

func TestPassCredentialsRequiresSourceAndEntry(t *testing.T) {
	var charts remotetest.Charts
	charts.Add("web", "1.0.0")
	files := remotetest.Serve(t, &charts, remotetest.Options{Password: secret})
	server := remotetest.Serve(t, serveIndex(files.URL+"/web-1.0.0.tgz"), remotetest.Options{Password: secret})
	for _, allowed := range []bool{false, true} {
		for _, requested := range []bool{false, true} {
			credentials := remotetest.Credentials(t, fmt.Sprintf("- {url: %q, passwordEnv: P, passCredentials: %t}", server.URL, allowed))
			_, err := startRun(t, runOptions{Credentials: credentials}, "P="+secret).Chart(t.Context(), server.URL, "web", "1.0.0", requested)
			sent := files.Requests()[0].Header.Get("Authorization") != ""
			if expected := allowed && requested; sent != expected || (err == nil) != expected {
				t.Errorf("allowed %t, asked %t: sent %t, error %v", allowed, requested, sent, err)
			}
		}
	}
}

func TestAllowListAppliesToEveryRedirect(t *testing.T) {
	other := remotetest.Serve(t, serveText("other"), remotetest.Options{})
	mux := http.NewServeMux()
	mux.HandleFunc("/", echoCredentials)
	mux.Handle("/ok/index.yaml", serveIndex(other.URL+"/web.tgz"))
	server := remotetest.Serve(t, mux, remotetest.Options{})
	options := runOptions{CacheDir: t.TempDir()}
	assertEqual(t, startRun(t, options).downloadText(other.URL), "other")
	other.Requests()

	options.AllowURLs = []string{server.URL + "/ok"}
	r := startRun(t, options)
	assertEqual(t, r.downloadText(server.URL+"/ok/to?/ok/f"), "")
	for _, actual := range []string{
		r.downloadText(other.URL), r.downloadText(server.URL + "/ok/to?" + other.URL), r.downloadText(server.URL + "/ok/../f"),
		r.readChartVersion(server.URL+"/ok", "web", "1.0.0"), r.readChartVersion(other.URL, "web", "1.0.0"), r.readChartVersion(other.Host, "web", "1.0.0"),
		r.readFile(other.URL, "main", "f"), r.readFile("ssh://git@"+other.Host+"/a", "main", "f"), r.readFile("oci://"+other.Host+"/a", "v1", "f"),
	} {
		assertErrorContains(t, actual, "under no --allow-url")
	}
	assertEqual(t, listRequestPaths(other), nil)
	options.Offline = true
	assertErrorContains(t, startRun(t, options).downloadText(other.URL), "under no --allow-url")
}

func TestTLS(t *testing.T) {
	plain := remotetest.Serve(t, serveText("plain"), remotetest.Options{})
	server := remotetest.Serve(t, http.HandlerFunc(echoCredentials), remotetest.Options{TLS: true, ClientCertificate: true})
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	requireNoError(t, err)
	keyFile := remotetest.WriteFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	identity := fmt.Sprintf("- {url: %q, certFile: %q, keyFile: %q}", server.Host+"/mine", server.CAFile, keyFile)

	r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential(), identity)})
	assertEqual(t, r.downloadText(server.URL+"/mine/f"), "")
	assertErrorContains(t, r.downloadText(server.URL+"/f"), server.URL)
	assertErrorContains(t, r.downloadText(server.URL+"/mine/to?"+plain.URL), "redirects from HTTPS")
	assertErrorContains(t, r.downloadText("https://"+plain.Host), "does not support TLS")
	assertErrorContains(t, startRun(t, runOptions{}).downloadText(server.URL), "caFile")
}

func TestInvalidCredentialsAreRejectedWithoutDisclosure(t *testing.T) {
	file := func(content string) runOptions {
		return runOptions{Credentials: remotetest.WriteFile(t, "c.yaml", content)}
	}
	for expected, options := range map[string]runOptions{
		"URL_PREFIX=VARIABLE":           {Tokens: []string{secret}},
		"no wildcard":                   {AllowURLs: []string{"https://example.test/*"}},
		"no such file":                  {Credentials: t.TempDir() + "/absent"},
		"not a Docker config":           {RegistryConfig: remotetest.WriteFile(t, "config.json", `{"auths": {"a": {"auth": "`+secret+`"}}}`)},
		"not valid YAML":                file("credentials:\n- url: a\n  password: *" + secret),
		`one key, "credentials"`:        file(secret),
		"c.yaml:2: the field on line 3": file("credentials:\n- url: a\n  " + secret + ": x"),
		"sshAgent has the wrong type":   file("credentials:\n- {url: a, sshAgent: " + secret + "}"),
		"needs a url":                   file("credentials:\n- {password: " + secret + "}"),
		"only one of":                   file("credentials:\n- {url: a, password: " + secret + ", bearerTokenEnv: T}"),
		"set together":                  file("credentials:\n- {url: a, certFile: c}"),
	} {
		_, err := remote.New(options.Options, cache.Open(t.TempDir()), remote.Hooks{})
		assertErrorContains(t, fmt.Sprint("error: ", err), expected)
	}
}

func TestCredentialFileEncodings(t *testing.T) {
	server := remotetest.Serve(t, serveText("content"), remotetest.Options{Password: secret})
	clean := "credentials:\n- url: " + server.URL + "\n  password: " + secret + "\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, content := range []string{crlf, "\ufeff" + clean, "\xff\xfe" + strings.Join(strings.Split(crlf, ""), "\x00") + "\x00", "---\n---\n" + clean} {
		assertEqual(t, startRun(t, runOptions{Credentials: remotetest.WriteFile(t, "c.yaml", content)}).downloadText(server.URL), "content")
	}
}
