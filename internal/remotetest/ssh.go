package remotetest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gliderssh "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHServer serves Git repositories over SSH to one authorized key.
type SSHServer struct {
	// URL is "ssh://git@HOST:PORT", and Host its last part.
	URL, Host string
	Key       ed25519.PrivateKey
	// KeyFile contains Key, and KnownHostsFile the server's own key.
	KeyFile, KnownHostsFile string
}

// ServeSSH serves the repositories below root with git upload-pack.
func ServeSSH(t testing.TB, root string) *SSHServer {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expectNoError(t, err)
	s := &SSHServer{Host: listener.Addr().String()}
	s.URL = "ssh://git@" + s.Host
	_, hostKey := newKey(t)
	var userKey ssh.Signer
	s.Key, userKey = newKey(t)
	block, err := ssh.MarshalPrivateKey(s.Key, "")
	expectNoError(t, err)
	s.KeyFile = WriteFile(t, "id", string(pem.EncodeToMemory(block)))
	s.KnownHostsFile = WriteFile(t, "known_hosts", knownhosts.Line([]string{s.Host}, hostKey.PublicKey())+"\n")

	server := &gliderssh.Server{
		HostSigners: []gliderssh.Signer{hostKey},
		PublicKeyHandler: func(ctx gliderssh.Context, key gliderssh.PublicKey) bool {
			return ctx.User() == "git" && gliderssh.KeysEqual(key, userKey.PublicKey())
		},
		Handler: func(session gliderssh.Session) {
			if err := uploadPack(session, root); err != nil {
				_, _ = fmt.Fprintln(session.Stderr(), "ERROR: the request was rejected")
				_ = session.Exit(128)
			}
		},
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

func uploadPack(session gliderssh.Session, root string) error {
	arguments := session.Command()
	if len(arguments) != 2 || arguments[0] != "git-upload-pack" {
		return fmt.Errorf("unknown command %q", arguments)
	}
	git := exec.Command("git", "upload-pack", filepath.Join(root, strings.TrimSuffix(arguments[1], ".git")))
	git.Env, git.Stdout = append(gitEnvironment(), session.Environ()...), session
	stdin, err := git.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, session)
		_ = stdin.Close()
	}()
	return git.Run()
}

func newKey(t testing.TB) (ed25519.PrivateKey, ssh.Signer) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	expectNoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	expectNoError(t, err)
	return key, signer
}

// Credential returns an item of a credentials file that authenticates to the server.
func (s *SSHServer) Credential() string {
	return fmt.Sprintf("- {url: %q, sshKeyFile: %q, knownHostsFile: %q}", s.URL, s.KeyFile, s.KnownHostsFile)
}
