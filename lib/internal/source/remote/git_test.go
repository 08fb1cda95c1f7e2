package remote_test

import (
	"bytes"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// createSingleCommitRepository returns a directory that contains the repository org/repo, whose file f is "one".
func createSingleCommitRepository(t *testing.T) (root string, repository *remotetest.Repository, commit string) {
	root = t.TempDir()
	repository = remotetest.NewRepository(t, root+"/org/repo")
	return root, repository, repository.Commit(remotetest.Files{"f": "one"})
}

func TestGitRevisions(t *testing.T) {
	root, repository, first := createSingleCommitRepository(t)
	commits := map[string]string{"one": first}
	commit := func(content string, git ...string) {
		commits[content] = repository.Commit(remotetest.Files{"f": content, "deep/er/g": strings.Repeat("text ", 100) + content})
		repository.Git(git...)
	}
	commit("light", "tag", "v1.2.0")
	commit("annotated", "tag", "-am", "Release", "v1.10.0")
	commit("candidate", "tag", "v2.0.0-rc.1")
	commit("shadow", "branch", commits["light"][:8])
	commit("year", "branch", "2024")
	commit("tag", "tag", "both")
	commit("branch", "branch", "both")
	commit("pull", "update-ref", "refs/pull/7/head", "HEAD")
	commit("head", "branch", "release/3.x")
	web, secure := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{}), remotetest.ServeSSH(t, root)

	for _, base := range []string{web.URL, secure.URL} {
		url, options := base+"/org/repo.git", runOptions{CacheDir: t.TempDir(), Credentials: remotetest.Credentials(t, secure.Credential())}
		for _, options.Offline = range []bool{false, true} {
			r := startRun(t, options)
			for revision, expected := range map[string]string{
				"": "head", "HEAD": "head", "main": "head", "refs/heads/main": "head", "release/3.x": "head",
				"v1.2.0": "light", "v1.10.0": "annotated", "1.*": "annotated", ">=1.0.0": "annotated", "~1.2": "light", ">=2.0.0-0": "candidate",
				"2024": "year", commits["light"][:8]: "shadow", "both": "branch", "refs/tags/both": "tag", "refs/pull/7/head": "pull",
				first: "one", strings.ToUpper(first): "one", first[:7]: "one",
			} {
				snapshot, err := r.Repository(t.Context(), url, revision)
				if actual := readSnapshotFile("f", snapshot, err); actual != expected || snapshot.Revision != commits[expected] {
					t.Errorf("%s at %q, offline %t: actual %q, expected %q", url, revision, options.Offline, actual, expected)
				}
			}
		}
		options.Offline = false
		r := startRun(t, options)
		for _, revision := range []string{"absent", "1.2.0", "^9", first[:6], "0123456789", strings.Repeat("1", 40)} {
			assertErrorContains(t, r.readFile(url, revision, "f"), url+" at "+revision, "no such branch, tag or commit")
		}
		assertErrorContains(t, r.readFile(base+"/org/absent", "main", "f"), base+"/org/absent", "check the URL")
	}
}

func TestGitWithEachAuthMode(t *testing.T) {
	root, _, _ := createSingleCommitRepository(t)
	for name, options := range authModes {
		t.Run(name, func(t *testing.T) {
			server := remotetest.Serve(t, remotetest.GitHandler(t, root), options)
			url := server.URL + "/org/repo"
			assertEqual(t, startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential())}).readFile(url, "main", "f"), "one")
			if name != "open" {
				assertErrorContains(t, startRun(t, runOptions{}).readFile(url, "main", "f"), url, "--credentials")
			}
		})
	}
}

func TestGitFetchesEachCommitOnce(t *testing.T) {
	root, repository, first := createSingleCommitRepository(t)
	repository.Git("tag", "v1")
	server := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{})
	url, options := server.URL+"/org/repo", runOptions{CacheDir: t.TempDir()}
	r := startRun(t, options)
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() { assertEqual(t, r.readFile(url, []string{"main", "v1", "HEAD", first}[i%4], "f"), "one") })
	}
	all.Wait()
	assertEqual(t, listRequestPaths(server), []string{"/org/repo/info/refs", "/org/repo/git-upload-pack"})

	repository.Commit(remotetest.Files{"f": "two"})
	assertEqual(t, r.readFile(url, "refs/heads/main", "f"), "one")
	assertEqual(t, startRun(t, options).readFile(url+".git", first, "f"), "one")
	assertEqual(t, listRequestPaths(server), nil)
	assertEqual(t, startRun(t, options).readFile(url, "v1", "f"), "one")
	assertEqual(t, listRequestPaths(server), []string{"/org/repo/info/refs"})
	assertEqual(t, startRun(t, options).readFile(url, "main", "f"), "two")
	options.Offline = true
	assertEqual(t, startRun(t, options).readFile(url, "main", "f"), "two")
}

// rewriteResponses applies edit to the handler's responses to POST requests.
func rewriteResponses(handler http.Handler, edit func([]byte) []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, r)
		body := response.Body.Bytes()
		if r.Method == http.MethodPost {
			body = edit(body)
		}
		_, _ = w.Write(body)
	}
}

func TestCommitIDIsFetchedWithoutHistory(t *testing.T) {
	root, repository, _ := createSingleCommitRepository(t)
	middle := repository.Commit(remotetest.Files{"f": "two"})
	repository.Commit(remotetest.Files{"f": "three"})
	server := remotetest.Serve(t, rewriteResponses(remotetest.GitHandler(t, root), func(body []byte) []byte {
		if !bytes.Contains(body, []byte("shallow "+middle)) {
			t.Error("the fetch was not shallow")
		}
		return body
	}), remotetest.Options{})
	assertEqual(t, startRun(t, runOptions{}).readFile(server.URL+"/org/repo", middle, "f"), "two")
}

func TestTagObjectsAndUnadvertisedCommits(t *testing.T) {
	root, repository, first := createSingleCommitRepository(t)
	repository.Git("tag", "-am", "Release", "v1")
	tag := repository.Git("rev-parse", "v1")
	unreachable := repository.Commit(remotetest.Files{"f": "unreachable"})
	repository.Git("reset", "-q", "--hard", first)
	web, secure := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{}), remotetest.ServeSSH(t, root)
	for _, base := range []string{web.URL, secure.URL} {
		r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, secure.Credential())})
		for _, revision := range []string{tag, tag[:8]} {
			snapshot, err := r.Repository(t.Context(), base+"/org/repo", revision)
			requireNoError(t, err)
			assertEqual(t, []string{readSnapshotFile("f", snapshot, err), snapshot.Revision}, []string{"one", first})
		}
		assertEqual(t, r.readFile(base+"/org/repo", unreachable, "f"), "unreachable")
	}
}

func TestSizeLimitDoesNotFallBackToHistory(t *testing.T) {
	for _, content := range []string{strings.Repeat("0", 100_000), generateRandomText(200_000)} {
		root, repository, _ := createSingleCommitRepository(t)
		large := repository.Commit(remotetest.Files{"f": content})
		repository.Commit(remotetest.Files{"f": "small"})
		server := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{})
		assertErrorContains(t, startRun(t, runOptions{MaxFetchBytes: 50_000}).readFile(server.URL+"/org/repo", large, "f"), "--max-fetch-size")
		assertEqual(t, listRequestPaths(server), []string{"/org/repo/info/refs", "/org/repo/git-upload-pack"})
	}
}

func generateRandomText(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestInvalidPacksAreNotCached(t *testing.T) {
	root, repository, _ := createSingleCommitRepository(t)
	repository.Commit(remotetest.Files{"big": strings.Repeat("0", 100_000)})
	for expected, edit := range map[string]func([]byte) []byte{
		"incomplete":       func(body []byte) []byte { return body[:len(body)-40] },
		"corrupt":          func(body []byte) []byte { body[bytes.Index(body, []byte("PACK"))+40] ^= 1; return body },
		"--max-fetch-size": func(body []byte) []byte { return body },
	} {
		server := remotetest.Serve(t, rewriteResponses(remotetest.GitHandler(t, root), edit), remotetest.Options{})
		r := startRun(t, runOptions{MaxFetchBytes: 50_000})
		assertErrorContains(t, r.readFile(server.URL+"/org/repo", "main", "f"), server.URL, expected)
		r.assertCacheEmpty()
	}
	login := remotetest.Serve(t, serveText("<html>Sign in</html>"), remotetest.Options{})
	assertErrorContains(t, startRun(t, runOptions{}).readFile(login.URL+"/org/repo", "main", "f"), "not from a Git server")
	remotetest.NewRepository(t, root+"/empty")
	server := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{})
	assertErrorContains(t, startRun(t, runOptions{}).readFile(server.URL+"/empty", "main", "f"), "has no commit")
}

func TestSubmodulesAreFetchedWhenRead(t *testing.T) {
	root, _, commit := createSingleCommitRepository(t)
	parent := remotetest.NewRepository(t, root+"/org/parent")
	parent.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor/lib")
	parent.Commit(remotetest.Files{"f": "parent", ".gitmodules": "[submodule \"lib\"]\npath = vendor/lib\nurl = ../repo.git\n"})
	server := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{})
	url := server.URL + "/org/parent"

	r := startRun(t, runOptions{})
	assertEqual(t, r.readFile(url, "main", "f"), "parent")
	assertEqual(t, len(listRequestPaths(server)), 2)
	assertEqual(t, r.readFile(url, "main", "vendor/lib/f"), "one")
	assertEqual(t, listRequestPaths(server), []string{"/org/repo.git/info/refs", "/org/repo.git/git-upload-pack"})
	assertErrorContains(t, startRun(t, runOptions{AllowURLs: []string{url}}).readFile(url, "main", "vendor/lib/f"), "/org/repo.git is under no --allow-url")
}

func TestGitFollowsAMovedRepository(t *testing.T) {
	root, _, _ := createSingleCommitRepository(t)
	moved := remotetest.Serve(t, remotetest.GitHandler(t, root), remotetest.Options{})
	old := remotetest.Serve(t, http.RedirectHandler(moved.URL+"/org/repo.git/info/refs?service=git-upload-pack", http.StatusMovedPermanently), remotetest.Options{})
	assertEqual(t, startRun(t, runOptions{}).readFile(old.URL+"/old", "main", "f"), "one")
	assertEqual(t, listRequestPaths(old), []string{"/old/info/refs"})
}

func TestSSHKeysAndHostKeys(t *testing.T) {
	root, _, _ := createSingleCommitRepository(t)
	server, other := remotetest.ServeSSH(t, root), remotetest.ServeSSH(t, root)
	try := func(fields string, env ...string) string {
		credentials := remotetest.Credentials(t, fmt.Sprintf("- {url: %q, %s}", server.URL+"/org", fields))
		return startRun(t, runOptions{Credentials: credentials}, env...).readFile(server.URL+"/org/repo", "main", "f")
	}
	known, key := "knownHostsFile: "+server.KnownHostsFile, ", sshKeyFile: "+server.KeyFile
	assertEqual(t, try(known+key), "one")
	assertErrorContains(t, try(known), "SSH needs a key")
	assertErrorContains(t, try(known+", sshKeyFile: "+other.KeyFile), "rejected the SSH key")
	assertErrorContains(t, try(known+", sshKeyFile: absent"), "the sshKeyFile in --credentials: no such file")
	assertErrorContains(t, try("knownHostsFile: "+other.KnownHostsFile+key), "is unknown")
	line, err := os.ReadFile(other.KnownHostsFile)
	requireNoError(t, err)
	_, port, _ := strings.Cut(server.Host, ":")
	_, otherKey, _ := strings.Cut(string(line), " ")
	assertErrorContains(t, try("knownHostsFile: "+remotetest.WriteFile(t, "hosts", "[127.0.0.1]:"+port+" "+otherKey)+key), "is not the known one")

	home := t.TempDir()
	requireNoError(t, os.Mkdir(home+"/.ssh", 0o700))
	requireNoError(t, os.Link(server.KnownHostsFile, home+"/.ssh/known_hosts"))
	assertEqual(t, try(key[2:], "HOME="+home), "one")

	block, err := ssh.MarshalPrivateKeyWithPassphrase(server.Key, "", []byte(secret))
	requireNoError(t, err)
	encryptedKey := known + ", sshKeyFile: " + remotetest.WriteFile(t, "id", string(pem.EncodeToMemory(block)))
	assertEqual(t, try(encryptedKey+", sshPassphraseEnv: PHRASE", "PHRASE="+secret), "one")
	assertErrorContains(t, try(encryptedKey), "is encrypted")

	keyring := agent.NewKeyring()
	requireNoError(t, keyring.Add(agent.AddedKey{PrivateKey: server.Key}))
	listener, err := net.Listen("unix", home+"/agent")
	requireNoError(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(keyring, conn) }()
		}
	}()
	assertEqual(t, try(known+", sshAgent: true", "SSH_AUTH_SOCK="+home+"/agent"), "one")
	assertErrorContains(t, try(known, "SSH_AUTH_SOCK="+home+"/agent"), "SSH needs a key")
	assertErrorContains(t, try(known+", sshAgent: true"), "no agent is listening")
}
