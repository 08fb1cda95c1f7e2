package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/chartindex"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Chart returns a chart from an HTTP(S) repository or an OCI registry, with
// Chart.yaml at the root. Version is exact, a range or, in a registry, a digest.
func (f *Fetcher) Chart(ctx context.Context, repoURL, name, version string, passCredentials bool) (*tree.Snapshot, error) {
	repoURL = strings.TrimRight(strings.TrimSpace(repoURL), "/")
	s := source{kind: kindChart, url: repoURL, chart: name, revision: cmp.Or(version, "*")}
	location, err := parseLocation(repoURL, access.HTTPS, access.HTTP, access.OCI, "")
	if err == nil && passCredentials {
		if entry := f.policy.FindEntry(location, (*access.Entry).HasSecret); entry != nil && entry.PassCredentials {
			s.forwardedCredential = entry
		}
	}
	return f.openOnce(s, func() (*tree.Snapshot, error) {
		if err != nil {
			return nil, err
		}
		if location.Scheme == access.OCI || location.Scheme == "" {
			s.url = "oci://" + strings.TrimPrefix(s.url, "oci://")
			return f.openFromRegistry(ctx, s)
		}
		if err := f.policy.CheckAllowed(location); err != nil {
			return nil, err
		}
		open := func(version string) (*tree.Snapshot, error) { return f.openRelease(ctx, s.withRevision(version)) }
		if isExactVersion(s.revision) {
			return open(s.revision)
		}
		return openFloating(ctx, f, s, func() (string, error) {
			release, err := f.findRelease(ctx, s)
			return release.Version, err
		}, open)
	})
}

// isExactVersion reports whether version is a full semantic version. Helm treats "1.2" as a range.
func isExactVersion(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// openRelease opens one version of a chart. The cache entry contains the version from the
// index, the archive's digest and the archive, separated by newlines.
func (f *Fetcher) openRelease(ctx context.Context, s source) (*tree.Snapshot, error) {
	return f.snapshots.Do(s, func() (*tree.Snapshot, error) {
		return openImmutable(ctx, f, cache.Charts, s, func() ([]byte, error) { return f.fetchRelease(ctx, s) }, func(entry []byte) (*tree.Snapshot, error) {
			version, rest, _ := bytes.Cut(entry, []byte("\n"))
			digest, archive, _ := bytes.Cut(rest, []byte("\n"))
			if err := checkDigest(archive, string(digest)); err != nil {
				return nil, err
			}
			files, err := f.unpackChart(archive)
			return &tree.Snapshot{Tree: files, URL: s.redactedURL(), Revision: string(version)}, err
		})
	})
}

func (f *Fetcher) findRelease(ctx context.Context, s source) (chartindex.Release, error) {
	repository := source{kind: kindChart, url: s.url, forwardedCredential: s.forwardedCredential}
	index, err := f.indexes.Do(repository, func() (*chartindex.Index, error) {
		target, err := resolveChartURL(s.url, "index.yaml")
		if err != nil {
			return nil, err
		}
		content, err := f.fetchBody(ctx, repository, transport.Request{URL: target})
		if errors.Is(err, ErrOffline) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("index.yaml: %w", err)
		}
		f.recordEvent(repository, "fetch", "index.yaml")
		return chartindex.New(content)
	})
	if err != nil {
		return chartindex.Release{}, err
	}
	return index.Find(s.chart, s.revision)
}

func (f *Fetcher) fetchRelease(ctx context.Context, s source) ([]byte, error) {
	release, err := f.findRelease(ctx, s)
	if err != nil {
		return nil, err
	}
	target, err := resolveChartURL(s.url, release.URLs[0])
	if err != nil {
		return nil, err
	}
	var archive []byte
	if target.Scheme == string(access.OCI) {
		archive, err = f.pullLinkedArchive(ctx, target, release.Version)
	} else {
		// Without Accept-Encoding, net/http decompresses an archive that the server sends with Content-Encoding: gzip.
		header := http.Header{"Accept": {"application/gzip,application/octet-stream"}, "Accept-Encoding": {"identity"}}
		archive, err = f.fetchBody(ctx, s, transport.Request{URL: target, Header: header})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", access.NewLocation(target), err)
	}
	// Helm does not compare the archive with the digest in the index, which may be stale.
	return append([]byte(release.Version+"\n"+computeDigest(archive)+"\n"), archive...), nil
}

// resolveChartURL resolves link against repoURL, keeping the query of repoURL for a
// relative link. It mirrors Helm's repo.ResolveReferenceURL.
func resolveChartURL(repoURL, link string) (*url.URL, error) {
	base, err := url.Parse(repoURL)
	if err != nil {
		return nil, transport.DescribeError(err)
	}
	target, err := url.Parse(link)
	if err != nil {
		return nil, errors.New("the index gives the chart a malformed URL")
	}
	if target.IsAbs() {
		return target, nil
	}
	if target = base.JoinPath("/").ResolveReference(target); target.Host == base.Host {
		target.RawQuery = cmp.Or(base.RawQuery, target.RawQuery)
	}
	return target, nil
}

// unpackChart returns the directory of a chart's archive that contains Chart.yaml.
func (f *Fetcher) unpackChart(archive []byte) (tree.Tree, error) {
	files, err := f.unpackArchive(archive)
	if err != nil {
		return nil, err
	}
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if kind, _ := tree.Lstat(files, entry.Name+"/Chart.yaml"); kind == tree.File {
			return tree.Sub(files, entry.Name), nil
		}
	}
	return nil, errors.New("the archive has no directory with a Chart.yaml, so it is not a chart")
}

func (f *Fetcher) unpackArchive(archive []byte) (tree.Tree, error) {
	files, err := tree.UnpackArchive(bytes.NewReader(archive), f.archiveLimits)
	if err != nil {
		return nil, fmt.Errorf("%w; use another version, or tell its publisher", err)
	}
	return files, nil
}
