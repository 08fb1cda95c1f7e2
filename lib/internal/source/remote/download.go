package remote

import (
	"context"
	"errors"
	"net/url"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
)

// Download returns the body of an HTTP(S) URL. Callers must not change it.
func (f *Fetcher) Download(ctx context.Context, rawURL string) ([]byte, error) {
	return f.downloads.Do(rawURL, func() ([]byte, error) {
		s := source{kind: kindDownload, url: rawURL}
		content, err := f.downloadFile(ctx, s)
		if err == nil {
			f.addResolution(s, computeDigest(content))
		}
		return content, f.reportFailure(s, err)
	})
}

func (f *Fetcher) downloadFile(ctx context.Context, s source) ([]byte, error) {
	location, err := parseLocation(s.url, access.HTTPS, access.HTTP)
	if err != nil {
		return nil, err
	}
	if err := f.policy.CheckAllowed(location); err != nil {
		return nil, err
	}
	pinnedDigest, err := f.pins.findID(ctx, s)
	if err != nil {
		return nil, err
	}
	matchesPin := func(content []byte) bool { return pinnedDigest == "" || computeDigest(content) == pinnedDigest }
	// A URL resolves to the digest of its content, so it needs no separate resolution entry.
	if f.offline || pinnedDigest != "" {
		if content, found := f.store.Get(cache.Downloads, s.computeCacheKey()); found && matchesPin(content) {
			f.recordEvent(s, "hit", "")
			return content, nil
		}
	}
	target, err := url.Parse(s.url)
	if err != nil {
		return nil, transport.DescribeError(err)
	}
	content, err := f.fetchBody(ctx, s, transport.Request{URL: target})
	if err != nil {
		return nil, err
	}
	if !matchesPin(content) {
		return nil, errors.New("the content has changed since the new side was rendered; render that stream again")
	}
	f.recordEvent(s, "fetch", "")
	f.storeEntry(cache.Downloads, s, content)
	return content, nil
}

func (f *Fetcher) fetchBody(ctx context.Context, s source, request transport.Request) ([]byte, error) {
	request.ForwardedCredential = s.forwardedCredential
	response, err := runOnline(ctx, f, s, func(ctx context.Context) (transport.Response, error) { return f.client.Do(ctx, request) })
	return response.Body, err
}
