// Package transport makes HTTP(S) and SSH requests under an [access.Policy].
//
// It implements credential selection, redirects, retries, timeouts, proxies and size limits for
// every kind of source. Its errors are deterministic and contain no secrets.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

// The default limits.
const (
	DefaultTimeout  = time.Minute
	DefaultMaxBytes = 1 << 30
)

// Options contains the values of --fetch-timeout, --max-fetch-size and --registry-config. A zero limit selects the default.
type Options struct {
	FetchTimeout   time.Duration
	MaxFetchBytes  int64
	RegistryConfig string
}

// Client opens the connections of one run, lazily. It is safe for concurrent use.
type Client struct {
	policy *access.Policy
	getenv func(string) string
	// timeout is the idle timeout of a connection.
	timeout  time.Duration
	maxBytes int64

	transports memo.Map[tlsFiles, *http.Transport]
	// registryCredentials reads --registry-config, and is nil without one.
	registryCredentials auth.CredentialFunc
	// openTransports lists the transports, for Close.
	openTransports sync.Map
}

// New returns a client for the limits and the registry configuration in options.
func New(options Options, policy *access.Policy, getenv func(string) string) (*Client, error) {
	if options.FetchTimeout < 0 || options.MaxFetchBytes < 0 {
		return nil, errors.New("--fetch-timeout and --max-fetch-size cannot be negative")
	}
	c := &Client{
		policy:   policy,
		getenv:   getenv,
		timeout:  cmp.Or(options.FetchTimeout, DefaultTimeout),
		maxBytes: cmp.Or(options.MaxFetchBytes, DefaultMaxBytes),
	}
	if options.RegistryConfig != "" {
		content, err := access.ReadText(options.RegistryConfig)
		if err != nil {
			return nil, fmt.Errorf("--registry-config: %w", err)
		}
		credentialStore, err := credentials.NewMemoryStoreFromDockerConfig(content)
		if err != nil { // The library's message may quote a login.
			return nil, fmt.Errorf(`--registry-config: %s is not a Docker config.json with valid "auths"`, options.RegistryConfig)
		}
		c.registryCredentials = credentials.Credential(credentialStore)
	}
	return c, nil
}

// Close closes idle connections.
func (c *Client) Close() {
	for transport := range c.openTransports.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
}

// MaxBytes returns the size limit of one response.
func (c *Client) MaxBytes() int64 { return c.maxBytes }

// WithFetchTimeout returns ctx with a timeout for a whole fetch, which stops a slow response that never reaches the idle timeout.
func (c *Client) WithFetchTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 30*c.timeout)
}

// ReadAll reads r, and fails if it exceeds the size limit. size is the declared length, or negative if unknown.
func (c *Client) ReadAll(r io.Reader, size int64) ([]byte, error) {
	if size <= c.maxBytes {
		content, err := io.ReadAll(io.LimitReader(r, c.maxBytes+1))
		if err != nil || int64(len(content)) <= c.maxBytes {
			return content, DescribeError(err)
		}
	}
	return nil, fmt.Errorf("%w of %d bytes; raise --max-fetch-size if that is expected", errTooLarge, c.maxBytes)
}

// dialer opens connections with an idle timeout.
type dialer struct{ timeout time.Duration }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	direct := net.Dialer{Timeout: d.timeout / 4, Control: func(_, address string, _ syscall.RawConn) error {
		return rejectMetadataAddress(address)
	}}
	conn, err := direct.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return idleTimeoutConn{conn, d.timeout}, nil
}

// rejectMetadataAddress rejects link-local and cloud metadata addresses, so that a
// pull request cannot read instance credentials as a value file.
func rejectMetadataAddress(address string) error {
	resolved, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := resolved.Addr().Unmap()
	if name := ip.String(); ip.IsLinkLocalUnicast() || name == "fd00:ec2::254" || name == "fd20:ce::254" || name == "100.100.100.200" {
		return errors.New("link-local and cloud metadata addresses are never fetched")
	}
	return nil
}

type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // This fails only where Read will.
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}
