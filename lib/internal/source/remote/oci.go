package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/util/versions"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// oldChartLayerType is what Helm pushed before 3.7.
	oldChartLayerType = "application/tar+gzip"
	// maxLayerCount is Argo CD's limit for an artifact.
	maxLayerCount = 10
)

// allowedLayerTypes is the default of the repo-server's --oci-layer-media-types.
var allowedLayerTypes = []string{ocispec.MediaTypeImageLayer, ocispec.MediaTypeImageLayerGzip, chartLayerType}

// ociRepository is the OCI repository of one source.
type ociRepository struct {
	*Fetcher
	source   source
	location access.Location
}

// manifestKey is a tag or a digest in a repository.
type manifestKey struct {
	location  access.Location
	reference string
}

func (f *Fetcher) newOCIRepository(s source) (ociRepository, error) {
	location, err := parseLocation(s.url, access.OCI)
	if err != nil {
		return ociRepository{}, err
	}
	location.Path = path.Join("/", location.Path, s.chart)
	location = f.policy.ResolveRegistry(location)
	return ociRepository{f, s, location}, f.policy.CheckAllowed(location)
}

func isDigest(revision string) bool {
	digits, found := strings.CutPrefix(revision, digestPrefix)
	return found && len(digits) == 64 && strings.Trim(digits, "0123456789abcdef") == ""
}

// openFromRegistry opens a chart or an artifact.
func (f *Fetcher) openFromRegistry(ctx context.Context, s source) (*tree.Snapshot, error) {
	// Helm takes a digest after the chart's name as well as after its version.
	if name, digest, found := strings.Cut(s.chart, "@"); found {
		s.chart, s.revision = name, digest
	}
	repository, err := f.newOCIRepository(s)
	if err != nil {
		return nil, err
	}
	// A resolution has the form "TAG@DIGEST", which is also valid as a targetRevision.
	open := func(id string) (*tree.Snapshot, error) { return repository.openArtifact(ctx, id) }
	if isDigest(s.revision[strings.IndexByte(s.revision, '@')+1:]) {
		return open(s.revision)
	}
	if s.revision == "" {
		return nil, errors.New("targetRevision must be a tag, a range or a digest")
	}
	resolve := func() (string, error) { return repository.resolveRevision(ctx) }
	if s.kind == kindChart && isExactVersion(s.revision) {
		if id, found := f.loadResolution(s); found {
			if snapshot, err := open(id); err == nil {
				return snapshot, nil
			}
		}
		return openLatest(f, s, resolve, open)
	}
	return openFloating(ctx, f, s, resolve, open)
}

func (i ociRepository) resolveRevision(ctx context.Context) (string, error) {
	version := i.source.revision
	isRange := versions.IsConstraint(version)
	// Argo CD tries an artifact's revision as a tag first, which a range such as 1.x may also be.
	if !isRange || i.source.kind == kindArtifact && !strings.ContainsAny(version, "*^~<>=!|, ") {
		id, err := i.resolveTag(ctx, version)
		if status, ok := errors.AsType[*transport.StatusError](err); !isRange || !ok || status.Code != http.StatusNotFound {
			return id, err
		}
	}
	tags, err := i.listTags(ctx)
	if err != nil {
		return "", err
	}
	highest, err := versions.MaxVersion(version, tags, "")
	if err != nil {
		return "", fmt.Errorf("none of the repository's %d tags is in the range", len(tags))
	}
	return i.resolveTag(ctx, highest)
}

func (i ociRepository) resolveTag(ctx context.Context, version string) (string, error) {
	if i.source.kind != kindChart && strings.Contains(version, "+") {
		return "", fmt.Errorf("for an oci:// source Argo CD cannot find version %s: give its tag, which has _ for +", version)
	}
	manifest, err := i.fetchManifest(ctx, strings.ReplaceAll(version, "+", "_"))
	if err != nil {
		return "", err
	}
	digest := computeDigest(manifest)
	// Memoize the manifest by digest too, so that openArtifact needs no second request.
	_, err = i.manifests.Do(manifestKey{i.location, digest}, func() ([]byte, error) { return manifest, nil })
	return version + "@" + digest, err
}

// openArtifact returns the content of "DIGEST" or "TAG@DIGEST". Its cache entry contains the manifest, a NUL and the layer.
func (i ociRepository) openArtifact(ctx context.Context, id string) (*tree.Snapshot, error) {
	tag, digest, found := strings.Cut(id, "@")
	if !found {
		tag, digest = "", id
	}
	s, area, revision := i.source.withRevision(digest), cache.Artifacts, digest
	if s.kind == kindChart {
		area, revision = cache.Charts, cmp.Or(tag, digest)
	}
	return i.snapshots.Do(s.withRevision(revision+"@"+digest), func() (*tree.Snapshot, error) {
		return openImmutable(ctx, i.Fetcher, area, s, func() ([]byte, error) {
			manifest, archive, err := i.pullArtifact(ctx, digest)
			return bytes.Join([][]byte{manifest, archive}, []byte{0}), err
		}, func(entry []byte) (*tree.Snapshot, error) {
			manifest, archive, _ := bytes.Cut(entry, []byte{0})
			if err := checkDigest(manifest, digest); err != nil {
				return nil, err
			}
			files, err := i.unpackLayer(manifest, archive)
			return &tree.Snapshot{Tree: files, URL: s.redactedURL(), Revision: revision}, err
		})
	})
}

// pullArtifact returns a manifest and its content layer, checked against the manifest.
func (i ociRepository) pullArtifact(ctx context.Context, reference string) (manifest, archive []byte, err error) {
	if manifest, err = i.fetchManifest(ctx, reference); err != nil {
		return nil, nil, err
	}
	layer, _, err := i.selectContentLayer(manifest)
	if err != nil {
		return nil, nil, err
	}
	if archive, err = i.fetchBlob(ctx, layer); err != nil {
		return nil, nil, err
	}
	return manifest, archive, checkDigest(archive, layer.Digest.String())
}

func (i ociRepository) unpackLayer(manifest, archive []byte) (tree.Tree, error) {
	layer, isChart, err := i.selectContentLayer(manifest)
	if err != nil {
		return nil, err
	}
	if err := checkDigest(archive, layer.Digest.String()); err != nil {
		return nil, err
	}
	if isChart {
		return i.unpackChart(archive)
	}
	return i.unpackArchive(archive)
}

// selectContentLayer returns the layer that Argo CD or, for a chart, Helm would unpack.
func (i ociRepository) selectContentLayer(content []byte) (layer ocispec.Descriptor, isChart bool, err error) {
	var manifest ocispec.Manifest
	if json.Unmarshal(content, &manifest) != nil {
		return layer, false, errors.New("the registry's response is not an OCI manifest")
	}
	onlyCharts := i.source.kind == kindChart || manifest.Config.MediaType == chartConfigType
	var layers []ocispec.Descriptor
	for _, candidate := range manifest.Layers {
		switch t := candidate.MediaType; {
		case t == chartLayerType, t == oldChartLayerType && i.source.kind == kindChart:
			isChart, layers = true, append(layers, candidate)
		case !onlyCharts && (strings.HasSuffix(t, "tar") || strings.HasSuffix(t, "tar+gzip") || strings.HasSuffix(t, "tar.gzip")):
			layers = append(layers, candidate)
		}
	}
	switch {
	case len(layers) == 0 && onlyCharts:
		return layer, false, errors.New("the manifest has no layer that is a Helm chart; check the name")
	case i.source.kind == kindArtifact && len(manifest.Layers) > maxLayerCount:
		return layer, false, fmt.Errorf("the manifest has %d layers, and Argo CD accepts at most %d", len(manifest.Layers), maxLayerCount)
	case len(layers) != 1:
		return layer, false, fmt.Errorf("the manifest has %d layers that are tar archives, and Argo CD needs exactly one", len(layers))
	case i.source.kind == kindArtifact && !slices.Contains(allowedLayerTypes, layers[0].MediaType):
		return layer, false, fmt.Errorf("the layer's media type %q is not one that Argo CD allows by default: %s", layers[0].MediaType, strings.Join(allowedLayerTypes, ", "))
	case !isDigest(layers[0].Digest.String()):
		return layer, false, errors.New("the manifest's layer has no SHA-256 digest")
	}
	return layers[0], isChart, nil
}

// pullLinkedArchive pulls a chart that an index.yaml lists as oci://HOST/NAME:TAG.
func (f *Fetcher) pullLinkedArchive(ctx context.Context, link *url.URL, version string) ([]byte, error) {
	name, digest, _ := strings.Cut(strings.TrimPrefix(link.Path, "/"), "@")
	name, tag, _ := strings.Cut(name, ":")
	repository, err := f.newOCIRepository(source{kind: kindChart, url: "oci://" + link.Host, chart: name, revision: version})
	if err != nil {
		return nil, err
	}
	_, archive, err := repository.pullArtifact(ctx, strings.ReplaceAll(cmp.Or(digest, tag, version), "+", "_"))
	return archive, err
}
