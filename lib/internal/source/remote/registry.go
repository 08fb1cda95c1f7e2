package remote

import (
	"context"
	"fmt"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	orasremote "oras.land/oras-go/v2/registry/remote"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
)

// maxTags limits a paginated tag list.
const maxTags = 1_000_000

// callRegistry runs call with the registry client of i, and simplifies its error.
func callRegistry[V any](ctx context.Context, i ociRepository, call func(context.Context, *orasremote.Repository) (V, error)) (V, error) {
	return runOnline(ctx, i.Fetcher, i.source, func(ctx context.Context) (zero V, _ error) {
		repository, err := i.registries.Do(i.location, func() (*orasremote.Repository, error) { return i.client.NewRegistryClient(i.location) })
		if err != nil {
			return zero, err
		}
		value, err := call(ctx, repository)
		return value, transport.DescribeError(err)
	})
}

// listTags returns the tags as versions: a tag has "_" where a version has "+".
func (i ociRepository) listTags(ctx context.Context) ([]string, error) {
	return i.tags.Do(i.location, func() ([]string, error) {
		return callRegistry(ctx, i, func(ctx context.Context, repository *orasremote.Repository) (all []string, err error) {
			err = repository.Tags(ctx, "", func(page []string) error {
				for _, tag := range page {
					all = append(all, strings.ReplaceAll(tag, "_", "+"))
				}
				if len(all) > maxTags {
					return fmt.Errorf("the repository has more than the limit of %d tags; name an exact version", maxTags)
				}
				return nil
			})
			return all, err
		})
	})
}

func (i ociRepository) fetchManifest(ctx context.Context, reference string) ([]byte, error) {
	return i.manifests.Do(manifestKey{i.location, reference}, func() ([]byte, error) {
		return callRegistry(ctx, i, func(ctx context.Context, repository *orasremote.Repository) ([]byte, error) {
			descriptor, body, err := repository.FetchReference(ctx, reference)
			if err != nil {
				return nil, err
			}
			defer func() { _ = body.Close() }()
			manifest, err := i.client.ReadAll(body, descriptor.Size)
			if err != nil {
				return nil, err
			}
			return manifest, checkDigest(manifest, descriptor.Digest.String())
		})
	})
}

func (i ociRepository) fetchBlob(ctx context.Context, layer ocispec.Descriptor) ([]byte, error) {
	return callRegistry(ctx, i, func(ctx context.Context, repository *orasremote.Repository) ([]byte, error) {
		body, err := repository.Blobs().Fetch(ctx, layer)
		if err != nil {
			return nil, err
		}
		defer func() { _ = body.Close() }()
		return i.client.ReadAll(body, layer.Size)
	})
}
