package fleetcheck

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	apppath "github.com/argoproj/argo-cd/v3/util/app/path"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// CheckRefreshPaths reports input files in this repository that the Application's
// manifest-generate-paths annotation excludes, so that changing them triggers no refresh.
func CheckRefreshPaths(_ context.Context, s check.Subject) []fleet.Diagnostic {
	annotation := s.Resource.Annotations[v1alpha1.AnnotationKeyManifestGeneratePaths]
	if annotation == "" || s.Err != nil {
		return nil
	}
	var watchedPaths []string
	for _, source := range s.GetSources() {
		if s.Fleet.Repository.Tree.IsSelf(source.RepoURL) {
			watchedPaths = append(watchedPaths, apppath.GetSourceRefreshPaths(s.Resource, source)...)
		}
	}
	files := map[string]bool{}
	for read := range input.IterateReads(s.Inputs) {
		if read.From == s.Fleet.Repository.Tree.Snapshot && read.Digest != (tree.Digest{}) {
			files[read.Name] = true
		}
	}
	unwatchedFiles := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(file string) bool {
		return apppath.AppFilesHaveChanged(watchedPaths, []string{file}) || isIncidentalChartFile(file, files) && !isReferencedByHelmOptions(file, s.GetSources())
	})
	if len(unwatchedFiles) == 0 {
		return nil
	}
	return []fleet.Diagnostic{fleet.CodeRefreshPaths.Newf("manifest-generate-paths is %q, which excludes %s", annotation, textutil.JoinTruncated(unwatchedFiles, maxListedNames))}
}

// isIncidentalChartFile reports whether file is loaded only because it is in a chart's directory,
// like a README or another environment's values file. Templates rarely read such files.
func isIncidentalChartFile(file string, files map[string]bool) bool {
	for ancestor := file; ancestor != "."; ancestor = path.Dir(ancestor) {
		if files[path.Join(path.Dir(ancestor), "Chart.yaml")] {
			return !slices.Contains([]string{"Chart.yaml", "Chart.lock", "values.yaml", "templates", "crds", "charts"}, path.Base(ancestor))
		}
	}
	return false
}

// isReferencedByHelmOptions reports whether file is in the valueFiles or fileParameters of one of sources.
func isReferencedByHelmOptions(file string, sources v1alpha1.ApplicationSources) bool {
	for _, source := range sources {
		if source.Helm == nil {
			continue
		}
		names := slices.Clone(source.Helm.ValueFiles)
		for _, parameter := range source.Helm.FileParameters {
			names = append(names, parameter.Path)
		}
		for _, name := range names {
			pattern := path.Join(source.Path, name)
			if strings.HasPrefix(name, "$") || path.IsAbs(name) {
				_, pattern, _ = strings.Cut(name, "/")
			}
			if matches, _ := path.Match(pattern, file); matches {
				return true
			}
		}
	}
	return false
}
