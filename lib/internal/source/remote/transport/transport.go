package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpproxy"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

const (
	maxRetries     = 3
	initialBackoff = 200 * time.Millisecond
)

// tlsFiles is the key of a connection pool: its CA, client certificate and key files.
type tlsFiles struct{ ca, cert, key string }

// send sends req with the TLS settings for location, without following redirects. If location has no
// caFile, it uses that of origin, the location that led to it.
// It retries on a transient status or a closed connection.
func (c *Client) send(req *http.Request, location, origin access.Location) (*http.Response, error) {
	transport, err := c.getTransport(location, origin)
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		attemptRequest := req.Clone(req.Context())
		attemptRequest.Header.Set("User-Agent", strings.TrimSpace(req.UserAgent()+" drydock"))
		attemptRequest.Header.Del("Referer") // It would leak the query to the redirect target.
		if req.GetBody != nil {
			if attemptRequest.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
		resp, err := transport.RoundTrip(attemptRequest)
		if attempt == maxRetries || err != nil && !isConnectionClosed(err) || err == nil && !isTransient(resp.StatusCode) {
			return resp, err
		}
		wait := computeBackoff(attempt, resp)
		if wait > c.timeout {
			return resp, err
		}
		if resp != nil {
			_ = resp.Body.Close()
		}
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
}

func isTransient(status int) bool {
	return status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
}

// computeBackoff returns an exponential delay for attempt, or the Retry-After value of resp.
func computeBackoff(attempt int, resp *http.Response) time.Duration {
	if resp != nil { // retryablehttp reads Retry-After only for status 429 and 503.
		resp = &http.Response{StatusCode: http.StatusTooManyRequests, Header: resp.Header}
	}
	return retryablehttp.DefaultBackoff(initialBackoff, initialBackoff<<maxRetries, attempt, resp)
}

func (c *Client) getTransport(location, origin access.Location) (*http.Transport, error) {
	var files tlsFiles
	hasCAFile := func(e *access.Entry) bool { return e.CAFile != "" }
	if entry := cmp.Or(c.policy.FindEntry(location, hasCAFile), c.policy.FindEntry(origin, hasCAFile)); entry != nil {
		files.ca = entry.CAFile
	}
	if entry := c.policy.FindEntry(location, func(e *access.Entry) bool { return e.CertFile != "" }); entry != nil {
		files.cert, files.key = entry.CertFile, entry.KeyFile
	}
	return c.transports.Do(files, func() (*http.Transport, error) {
		config, err := files.load()
		if err != nil {
			return nil, err
		}
		proxy := (&httpproxy.Config{
			HTTPProxy:  c.getProxyVariable("HTTP_PROXY"),
			HTTPSProxy: c.getProxyVariable("HTTPS_PROXY"),
			NoProxy:    c.getProxyVariable("NO_PROXY"),
		}).ProxyFunc()
		transport := &http.Transport{
			Proxy:               func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
			DialContext:         dialer{c.timeout}.DialContext,
			TLSClientConfig:     config,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
		}
		c.openTransports.Store(transport, nil)
		return transport, nil
	})
}

func (c *Client) getProxyVariable(name string) string {
	if value := c.getenv(name); value != "" {
		return value
	}
	return c.getenv(strings.ToLower(name))
}

func (f tlsFiles) load() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.ca != "" {
		authorities, err := readCredentialFile("caFile", f.ca)
		if err != nil {
			return nil, err
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("the caFile in --credentials contains no PEM certificate")
		}
	}
	if f.cert != "" {
		cert, err := readCredentialFile("certFile", f.cert)
		if err != nil {
			return nil, err
		}
		key, err := readCredentialFile("keyFile", f.key)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("the certFile and keyFile in --credentials: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// readCredentialFile reads a file referenced by --credentials. Its error is written
// to the stream, so it names field and omits the host path.
func readCredentialFile(field, name string) ([]byte, error) {
	content, err := access.ReadText(name)
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if err != nil {
		return nil, fmt.Errorf("the %s in --credentials: %w", field, err)
	}
	return content, nil
}
