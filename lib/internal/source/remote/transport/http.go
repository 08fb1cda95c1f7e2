package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

const maxRedirects = 10

// Request is a GET or, with a Body, a POST.
type Request struct {
	URL    *url.URL
	Header http.Header
	Body   []byte
	// TokenAsPassword tries a --token as a basic-auth password first, as Git servers expect.
	TokenAsPassword bool
	// ForwardedCredential is the entry whose secret is sent to URLs that match no entry.
	ForwardedCredential *access.Entry
}

// Response is a successful HTTP response.
type Response struct {
	Body []byte
	// URL is the final URL after redirects.
	URL *url.URL
}

// Do sends r and reads the response. Each redirect is checked against the
// allow-list and gets only the credential for its own URL.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	method := http.MethodGet
	if r.Body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, r.URL.String(), bytes.NewReader(r.Body))
	if err != nil {
		return Response{}, DescribeError(err)
	}
	maps.Copy(req.Header, r.Header)
	client := http.Client{CheckRedirect: checkRedirect, Transport: roundTripper(func(hop *http.Request) (*http.Response, error) {
		return c.sendAuthorized(hop, r)
	})}
	resp, err := client.Do(req)
	if err != nil {
		return Response{}, DescribeError(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		err = &StatusError{resp.StatusCode}
		if last := access.NewLocation(resp.Request.URL); last != access.NewLocation(r.URL) {
			err = fmt.Errorf("redirected to %s: %w", last, err)
		}
		return Response{}, err
	}
	body, err := c.ReadAll(resp.Body, resp.ContentLength)
	return Response{body, resp.Request.URL}, err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func checkRedirect(req *http.Request, via []*http.Request) error {
	first, next := access.NewLocation(via[0].URL), access.NewLocation(req.URL)
	crossOrigin := first.Host != next.Host || first.Scheme != next.Scheme
	switch {
	case len(via) > maxRedirects:
		return errors.New("the server exceeded the redirect limit; check the URL")
	case via[len(via)-1].URL.Scheme == "https" && next.Scheme != access.HTTPS:
		return fmt.Errorf("the server redirects from HTTPS to %s, which is not followed", next)
	case crossOrigin && req.Method == http.MethodPost: // A body may contain a registry's refresh token.
		return fmt.Errorf("the server redirects a POST to %s, which is not followed", next)
	case crossOrigin:
		req.Header.Del("Authorization")
	}
	return nil
}

func (c *Client) sendAuthorized(req *http.Request, r Request) (*http.Response, error) {
	location, origin := access.NewLocation(req.URL), access.NewLocation(r.URL)
	if err := c.policy.CheckAllowed(location); err != nil {
		return nil, err
	}
	entry := c.policy.FindEntry(location, (*access.Entry).HasSecret)
	if entry == nil && r.ForwardedCredential != nil && (location.Scheme == access.HTTPS || r.ForwardedCredential.Prefix.Scheme == access.HTTP) {
		entry = r.ForwardedCredential
	}
	if entry == nil {
		return c.send(req, location, origin)
	}
	secret, err := c.policy.ReadSecret(entry)
	if err != nil {
		return nil, err
	}
	asPassword := secret.Bearer == "" || secret.Password != "" && r.TokenAsPassword
	resp, err := c.send(addAuthorization(req, secret, asPassword), location, origin)
	if err == nil && resp.StatusCode == http.StatusUnauthorized && secret.Bearer != "" && secret.Password != "" {
		_ = resp.Body.Close()
		return c.send(addAuthorization(req, secret, !asPassword), location, origin)
	}
	return resp, err
}

// addAuthorization returns a copy of req with secret set. It copies because net/http reuses the original headers for redirects.
func addAuthorization(req *http.Request, secret access.Secret, asPassword bool) *http.Request {
	req = req.Clone(req.Context())
	if asPassword {
		req.SetBasicAuth(secret.Username, secret.Password)
	} else {
		req.Header.Set("Authorization", "Bearer "+secret.Bearer)
	}
	return req
}
