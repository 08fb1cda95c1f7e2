package helm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// readMetadata reads Chart.yaml and, for an old chart, requirements.yaml.
func readMetadata(files *input.Bundle) (*chart.Metadata, error) {
	if _, found := files.FindFile("Chart.yaml"); !found {
		return nil, errors.New("there is no Chart.yaml")
	}
	metadata := &chart.Metadata{APIVersion: chart.APIVersionV1}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if err := decodeIfPresent(files, name, metadata); err != nil {
			return nil, err
		}
	}
	if metadata.APIVersion == "" {
		metadata.APIVersion = chart.APIVersionV1
	}
	if err := metadata.Validate(); err != nil {
		return nil, fmt.Errorf("in Chart.yaml: %w", err)
	}
	return metadata, nil
}

func decodeIfPresent(files *input.Bundle, name string, target any) error {
	file, found := files.FindFile(name)
	if !found {
		return nil
	}
	text, err := file.ReadYAML()
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(text, target); err != nil {
		return fmt.Errorf("in %s: %w", name, err)
	}
	return nil
}

// readLockedDependencies returns the dependencies that the lock file pins, or declared if there is no lock file. It checks the digest
// as Helm's downloader.Manager.Build does.
func readLockedDependencies(files *input.Bundle, metadata *chart.Metadata, declared []*chart.Dependency) ([]*chart.Dependency, error) {
	name, found := findLockFile(files)
	if !found {
		return declared, nil
	}
	var lock chart.Lock
	if err := decodeIfPresent(files, name, &lock); err != nil {
		return nil, err
	}
	inSync := hasDigest(lock.Digest, [][]*chart.Dependency{declared, lock.Dependencies}) ||
		metadata.APIVersion == chart.APIVersionV1 && hasDigest(lock.Digest, map[string]any{"dependencies": metadata.Dependencies})
	for _, dependency := range lock.Dependencies {
		inSync = inSync && dependency != nil
	}
	if !inSync {
		return nil, fmt.Errorf("%s is out of sync with the chart's dependencies: run \"helm dependency update\"", name)
	}
	return lock.Dependencies, nil
}

func findLockFile(files *input.Bundle) (name string, found bool) {
	for _, name := range []string{"requirements.lock", "Chart.lock"} {
		if _, found := files.FindFile(name); found {
			return name, true
		}
	}
	return "", false
}

func hasDigest(digest string, content any) bool {
	text, err := json.Marshal(content)
	return err == nil && digest == fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// subchart is a chart that is committed below charts/.
type subchart struct {
	name, version string
	// archive is the file's name, or empty for a directory.
	archive string
}

func readSubcharts(files *input.Bundle) ([]subchart, error) {
	var all []subchart
	for _, file := range files.Files {
		rest, inChartsDir := strings.CutPrefix(file.Name, "charts/")
		entry, inner, _ := strings.Cut(rest, "/")
		archived := inner == "" && path.Ext(entry) == ".tgz"
		if !inChartsDir || strings.IndexAny(entry, "_.") == 0 || !archived && inner != "Chart.yaml" {
			continue
		}
		var found subchart
		text, err := file.Read()
		if err == nil && archived {
			found.archive = file.Name
			text, err = extractChartYAML(text)
		}
		var metadata chart.Metadata
		if err = cmp.Or(err, manifest.CheckAliases(text)); err == nil {
			err = yaml.Unmarshal(text, &metadata)
		}
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", file.Name, err)
		}
		found.name, found.version = metadata.Name, metadata.Version
		all = append(all, found)
	}
	return all, nil
}

// extractChartYAML decompresses a chart archive up to its Chart.yaml, usually the first entry, and returns that file.
func extractChartYAML(archived []byte) ([]byte, error) {
	if input.IsLFSPointer(archived) {
		return nil, errors.New("it is a Git LFS pointer, whose content is not fetched: commit the archive without LFS, or remove it so that the dependency is fetched")
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archived))
	if err != nil {
		return nil, err
	}
	entries := tar.NewReader(io.LimitReader(unzipped, archive.MaxDecompressedChartSize))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the archive has no Chart.yaml")
		} else if err != nil {
			return nil, err
		}
		if _, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/"); path.Clean(name) == "Chart.yaml" {
			return io.ReadAll(entries)
		}
	}
}
