package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// kind is the type of a source, as reported in Event.Type.
type kind string

const (
	kindGit      kind = "git"
	kindChart    kind = "chart"
	kindArtifact kind = "oci"
	kindDownload kind = "http"
)

// source identifies a repository, chart, artifact or file to fetch.
type source struct {
	kind kind
	// url may contain a credential.
	url string
	// chart is the name of a chart in the repository at url.
	chart    string
	revision string
	// forwardedCredential is the entry whose secret may be sent to a chart URL outside its prefix.
	forwardedCredential *access.Entry
}

// withRevision returns a copy of s with revision.
func (s source) withRevision(revision string) source {
	s.revision = revision
	return s
}

// redactedURL returns the URL and chart name of s without credentials.
func (s source) redactedURL() string {
	if s.chart == "" {
		return repourl.Redact(s.url)
	}
	return repourl.Redact(s.url) + "/" + s.chart
}

func (s source) String() string {
	url := repourl.Redact(s.url)
	switch s.kind {
	case kindGit:
		return "repository " + url + " at " + s.revision
	case kindChart:
		return "chart " + s.chart + " " + s.revision + " from " + url
	case kindArtifact:
		return "artifact " + url + " at " + s.revision
	}
	return url
}

// computeCacheKey returns the cache key of s. It excludes the password, which can change independently of the
// content. It always includes the URL, so that a cache hit cannot hide an incorrect URL.
func (s source) computeCacheKey() string {
	location, _ := access.Parse(s.url)
	canonicalURL := location.String()
	if s.kind == kindGit {
		canonicalURL = strings.TrimSuffix(canonicalURL, ".git")
	}
	_, query, _ := strings.Cut(s.url, "?")
	if s.kind == kindDownload {
		canonicalURL = s.url // Any part of the URL may affect the content.
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q %q %q", s.kind, canonicalURL, query, s.chart, s.revision))
	return hex.EncodeToString(sum[:])
}

// parseLocation parses a URL that must have one of the schemes.
func parseLocation(url string, schemes ...access.Scheme) (access.Location, error) {
	if repourl.IsLocal(url) {
		return access.Location{}, errors.New("a directory of this machine is never read by its URL; name it with --repo-map URL=PATH")
	}
	location, err := access.Parse(url)
	if err == nil && !slices.Contains(schemes, location.Scheme) {
		var names []string
		for _, scheme := range schemes {
			if scheme != "" {
				names = append(names, string(scheme)+"://")
			}
		}
		err = fmt.Errorf("the URL must start with %s", strings.Join(names, " or "))
	}
	return location, err
}

// reportFailure records a non-nil err as an event and returns it prefixed with s.
func (f *Fetcher) reportFailure(s source, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrOffline):
		f.recordEvent(s, "miss", "")
		if s.kind == kindGit {
			return fmt.Errorf("%s: %w, or name a checkout with --repo-map", s, err)
		}
	default:
		f.recordEvent(s, "error", err.Error())
	}
	return fmt.Errorf("%s: %w", s, err)
}
