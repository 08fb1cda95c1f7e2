package transport

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

const maxTagPages = 2000

// NewRegistryClient returns a client for one OCI repository. Its errors need [DescribeError].
func (c *Client) NewRegistryClient(location access.Location) (*remote.Repository, error) {
	name := registry.Reference{Registry: location.Host, Repository: strings.Trim(location.Path, "/")}
	if name.Validate() != nil {
		return nil, errors.New("invalid OCI repository name: it must be lower case and have no tag")
	}
	scheme := access.HTTPS
	if location.Scheme == access.PlainOCI {
		scheme = access.HTTP
	}
	// Requests to the registry host are authorized as the repository's location; token and blob hosts are checked separately.
	send := func(req *http.Request) (*http.Response, error) {
		hop := access.NewLocation(req.URL)
		if hop.Host == name.Host() && hop.Scheme == scheme {
			hop = location
		}
		if err := c.policy.CheckAllowed(hop); err != nil {
			return nil, err
		}
		return c.send(req, hop, location)
	}
	return &remote.Repository{
		Reference: name,
		PlainHTTP: scheme == access.HTTP,
		// By default oras-go follows empty pages indefinitely and truncates a page at 4 MiB.
		TagListMaxPages:  maxTagPages,
		MaxMetadataBytes: c.MaxBytes(),
		Client: &auth.Client{
			Client: &http.Client{Transport: roundTripper(send), CheckRedirect: checkRedirect},
			Cache:  auth.NewCache(),
			Credential: func(ctx context.Context, host string) (auth.Credential, error) {
				return c.findRegistryCredential(ctx, location, host)
			},
		},
	}, nil
}

func (c *Client) findRegistryCredential(ctx context.Context, location access.Location, host string) (auth.Credential, error) {
	if entry := c.policy.FindEntry(location, (*access.Entry).HasSecret); entry != nil {
		secret, err := c.policy.ReadSecret(entry)
		if secret.Password != "" {
			return auth.Credential{Username: secret.Username, Password: secret.Password}, err
		}
		return auth.Credential{AccessToken: secret.Bearer}, err
	}
	if c.registryCredentials == nil {
		return auth.EmptyCredential, nil
	}
	return c.registryCredentials(ctx, host)
}
