package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/net/proxy"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

// Command is a command to run over SSH.
type Command struct {
	Line string
	// GitProtocol is the value of GIT_PROTOCOL, or "". A server may ignore it.
	GitProtocol string
	Input       []byte
}

// Run runs a command on an SSH server, whose host key must be known, and returns its output.
func (c *Client) Run(ctx context.Context, location access.Location, command Command) ([]byte, error) {
	entry := c.policy.FindEntry(location, func(e *access.Entry) bool { return e.SSHKeyFile != "" || e.SSHAgent })
	if entry == nil {
		return nil, errors.New("SSH needs a key: add an entry for this URL with sshKeyFile or sshAgent to --credentials, or use --repo-map")
	}
	hosts, err := c.loadKnownHosts(location)
	if err != nil {
		return nil, err
	}
	keys, release, err := c.loadSigners(entry)
	if err != nil {
		return nil, err
	}
	defer release()

	host := url.URL{Host: location.Host}
	address := net.JoinHostPort(host.Hostname(), cmp.Or(host.Port(), "22"))
	conn, err := c.dialSSH(ctx, address)
	if err != nil {
		return nil, DescribeError(err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	output, err := c.runSession(conn, address, command, &ssh.ClientConfig{
		User:              cmp.Or(location.Login, entry.Username, "git"),
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(keys...)},
		HostKeyCallback:   checkHostKey(hosts),
		HostKeyAlgorithms: hosts.HostKeyAlgorithms(address),
	})
	return output, DescribeError(cmp.Or(ctx.Err(), err))
}

func (c *Client) runSession(conn net.Conn, address string, command Command, config *ssh.ClientConfig) ([]byte, error) {
	sshConn, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
		return nil, errors.New("the server rejected the SSH key; check sshKeyFile or sshAgent in --credentials")
	} else if err != nil {
		return nil, err
	}
	session, err := ssh.NewClient(sshConn, channels, requests).NewSession()
	if err != nil {
		return nil, err
	}
	var stderr prefixBuffer
	session.Stdin, session.Stderr = bytes.NewReader(command.Input), &stderr
	stdout, err := session.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if command.GitProtocol != "" {
		_ = session.Setenv("GIT_PROTOCOL", command.GitProtocol)
	}
	if err := session.Start(command.Line); err != nil {
		return nil, err
	}
	output, err := c.ReadAll(stdout, -1)
	if err != nil {
		return nil, err
	}
	err = session.Wait()
	if _, failed := errors.AsType[*ssh.ExitError](err); failed {
		line, _, _ := bytes.Cut(bytes.TrimSpace(stderr), []byte("\n"))
		return nil, fmt.Errorf("the server reported %q; check the URL, and that the key may read it", line)
	}
	if _, disconnected := errors.AsType[*ssh.ExitMissingError](err); disconnected {
		return nil, errConnectionClosed
	}
	if errors.Is(err, io.EOF) { // The command succeeded without reading all of its input.
		return output, nil
	}
	return output, err
}

// prefixBuffer stores the first 256 bytes written to it.
type prefixBuffer []byte

func (h *prefixBuffer) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 256-len(*h))]...)
	return len(p), nil
}

func (c *Client) dialSSH(ctx context.Context, address string) (net.Conn, error) {
	direct := dialer{c.timeout}
	setting := c.getProxyVariable("ALL_PROXY")
	if !strings.HasPrefix(setting, "socks5") {
		return direct.DialContext(ctx, "tcp", address)
	}
	var socks proxy.Dialer
	location, err := url.Parse(setting)
	if err == nil {
		socks, err = proxy.FromURL(location, direct)
	}
	if err != nil {
		return nil, errors.New("ALL_PROXY is not a valid socks5:// URL")
	}
	perHost := proxy.NewPerHost(socks, direct)
	perHost.AddFromString(c.getProxyVariable("NO_PROXY"))
	return perHost.DialContext(ctx, "tcp", address)
}

// loadSigners returns the entry's keys, which can sign until release is called.
func (c *Client) loadSigners(entry *access.Entry) (keys []ssh.Signer, release func(), err error) {
	if entry.SSHKeyFile != "" {
		key, err := c.readKey(entry)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, key)
	}
	if !entry.SSHAgent {
		return keys, func() {}, nil
	}
	errNoAgent := errors.New("sshAgent is set in --credentials, but no agent is listening at SSH_AUTH_SOCK")
	conn, err := net.Dial("unix", c.getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return nil, nil, errNoAgent
	}
	release = func() { _ = conn.Close() }
	agentKeys, err := agent.NewClient(conn).Signers()
	if err != nil {
		release()
		return nil, nil, errNoAgent
	}
	return append(keys, agentKeys...), release, nil
}

func (c *Client) readKey(entry *access.Entry) (ssh.Signer, error) {
	pem, err := readCredentialFile("sshKeyFile", entry.SSHKeyFile)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(pem)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted {
		var passphrase string
		if passphrase, err = c.policy.ReadPassphrase(entry); err != nil {
			return nil, err
		}
		if key, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase)); err != nil {
			return nil, errors.New("the sshKeyFile in --credentials is encrypted; sshPassphraseEnv must name a variable that contains its passphrase")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the sshKeyFile in --credentials: %w", err)
	}
	return key, nil
}

func (c *Client) loadKnownHosts(location access.Location) (*knownhosts.HostKeyDB, error) {
	files := []string{"/etc/ssh/ssh_known_hosts"}
	if home := c.getenv("HOME"); home != "" {
		files = append(files, filepath.Join(home, ".ssh", "known_hosts"))
	}
	files = slices.DeleteFunc(files, func(name string) bool {
		_, err := os.Stat(name)
		return err != nil
	})
	if entry := c.policy.FindEntry(location, func(e *access.Entry) bool { return e.KnownHostsFile != "" }); entry != nil {
		files = []string{entry.KnownHostsFile}
	}
	hosts, err := knownhosts.NewDB(files...)
	if err != nil {
		return nil, errors.New("the known hosts cannot be read; knownHostsFile in --credentials must name a file in OpenSSH's format, as plain UTF-8")
	}
	return hosts, nil
}

func checkHostKey(hosts *knownhosts.HostKeyDB) ssh.HostKeyCallback {
	return func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := hosts.HostKeyCallback()(host, remote, key)
		switch {
		case err == nil:
			return nil
		case knownhosts.IsHostUnknown(err):
			return fmt.Errorf("the host key %s is unknown; verify it, and add it to ~/.ssh/known_hosts or the knownHostsFile in --credentials", ssh.FingerprintSHA256(key))
		}
		return fmt.Errorf("the host key %s is not the known one; if the server's key was replaced, update the known hosts", ssh.FingerprintSHA256(key))
	}
}
