package reference

import (
	"context"
	"time"

	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	repocache "github.com/argoproj/argo-cd/v3/reposerver/cache"
	"github.com/argoproj/argo-cd/v3/reposerver/metrics"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	apppath "github.com/argoproj/argo-cd/v3/util/app/path"
	"github.com/argoproj/argo-cd/v3/util/cache"
	"github.com/argoproj/argo-cd/v3/util/git"
	"k8s.io/apimachinery/pkg/api/resource"
)

// maxDirectorySize is the repo-server's default.
var maxDirectorySize = resource.MustParse("10M")

// RepoServer renders one source.
type RepoServer func(context.Context, *apiclient.ManifestRequest) (*apiclient.ManifestResponse, error)

// Fetching is the whole repo-server: it resolves revisions and refs, and fetches them into dir.
func Fetching(dir string) RepoServer {
	const sizeLimit = 1 << 30
	store := repocache.NewCache(cache.NewCache(cache.NewInMemoryCache(time.Hour)), time.Hour, time.Hour, time.Minute)
	return repository.NewService(metrics.NewMetricsServer(), store, repository.RepoServerInitConstants{
		MaxCombinedDirectoryManifestsSize: maxDirectorySize,
		HelmManifestMaxExtractedSize:      sizeLimit,
		OCIManifestMaxExtractedSize:       sizeLimit,
		OCIMediaTypes:                     []string{"application/vnd.oci.image.layer.v1.tar+gzip", "application/vnd.cncf.helm.chart.content.v1.tar+gzip"},
		HelmRegistryMaxIndexSize:          sizeLimit,
	}, git.NoopCredsStore{}, dir).GenerateManifest
}

// CheckedOut is a repo-server that has fetched already, so it serves no chart
// repository and no ref. Kustomize options and missing chart dependencies make it write into root.
func CheckedOut(root, revision string) RepoServer {
	return func(ctx context.Context, request *apiclient.ManifestRequest) (*apiclient.ManifestResponse, error) {
		dir, err := apppath.Path(root, request.ApplicationSource.Path)
		if err != nil {
			return nil, err
		}
		return repository.GenerateManifests(ctx, dir, root, revision, request, false, git.NoopCredsStore{}, maxDirectorySize, nil)
	}
}
