package kustomize

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The annotations that buildMetadata asks for.
const (
	originAnnotation          = "config.kubernetes.io/origin"
	transformationsAnnotation = "alpha.config.kubernetes.io/transformations"
)

// restoreOrigins replaces the synthetic paths in origin and transformation annotations with the original references.
func (b *build) restoreOrigins(objects resmap.ResMap) error {
	for _, object := range objects.Resources() {
		for key, text := range object.GetAnnotations(originAnnotation, transformationsAnnotation) {
			if !slices.ContainsFunc([]string{mountPrefix, virtualFilePrefix, chartPrefix}, func(prefix string) bool { return strings.Contains(text, prefix) }) {
				continue
			}
			origins := resource.Transformations{{}}
			var value any = origins[0]
			if key == transformationsAnnotation {
				value = &origins
			}
			if err := yaml.Unmarshal([]byte(text), value); err != nil {
				return err
			}
			origins = slices.DeleteFunc(origins, func(o *resource.Origin) bool { return strings.Contains(o.ConfiguredIn, chartPrefix) })
			for _, origin := range origins {
				b.restoreOrigin(origin)
			}
			restored, err := yaml.Marshal(value)
			if err != nil {
				return err
			}
			var update yaml.Filter = yaml.SetAnnotation(key, string(restored))
			if len(origins) == 0 {
				update = yaml.ClearAnnotation(key)
			}
			if err := object.PipeE(update); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *build) restoreOrigin(origin *resource.Origin) {
	if dir, _, inflated := strings.Cut(origin.Path, chartPrefix); inflated {
		origin.Path, origin.ConfiguredIn = "", dir+konfig.DefaultKustomizationFileName()
		origin.ConfiguredBy.TypeMeta = yaml.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: helmGenerator}
	}
	for i, mount := range b.job.Mounts {
		git, _ := parseGitReference(mount.Reference)
		for _, name := range []*string{&origin.Path, &origin.ConfiguredIn} {
			if _, subpath, ok := strings.Cut(*name, mountPath(i, ".")[1:]+"/"); ok {
				*name, origin.Repo, origin.Ref = subpath, git.url, git.revision
				if git.path == "." {
					*name = path.Join(repositoryRoot, subpath)
				}
			}
		}
	}
	for i := 0; i < len(b.rewrittenRefs); i += 2 {
		if dir, ok := strings.CutSuffix(origin.Path, b.rewrittenRefs[i]); ok && strings.HasPrefix(b.rewrittenRefs[i], virtualFilePrefix) {
			origin.Path = dir
			*origin = *origin.Append(b.rewrittenRefs[i+1])
		}
	}
}
