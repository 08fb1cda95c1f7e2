// Package chartindex looks up versions in a chart repository's index.yaml.
//
// An index can be tens of megabytes, and a run needs three fields of a few charts. For the usual
// block layout only those lines are parsed; any other layout is parsed in full.
package chartindex

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Release is one version of a chart.
type Release struct {
	Version string `yaml:"version" json:"version"`
	// URLs may be relative to the repository's.
	URLs []string `yaml:"urls" json:"urls"`
}

// Index is safe for concurrent use.
type Index struct {
	sections map[string][]byte
	charts   memo.Map[string, []Release]
	parseAll func() (map[string][]Release, error)
}

// New takes ownership of the content of an index.yaml, which may be JSON.
func New(content []byte) (*Index, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	return &Index{
		sections: splitSections(content),
		parseAll: sync.OnceValues(func() (map[string][]Release, error) { return parseFullIndex(content) }),
	}, nil
}

func parseFullIndex(content []byte) (map[string][]Release, error) {
	var index struct {
		Entries map[string][]Release `yaml:"entries" json:"entries"`
	}
	if !bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) || json.Unmarshal(content, &index) != nil {
		if err := yaml.Unmarshal(content, &index); err != nil || index.Entries == nil {
			return nil, errors.New("index.yaml is not the index of a chart repository; check the URL, and the credentials if it leads to a login page")
		}
	}
	return index.Entries, nil
}

func (x *Index) listReleases(chart string) ([]Release, error) {
	return x.charts.Do(chart, func() ([]Release, error) {
		var releases []Release
		if filtered := filterReleaseFields(x.sections[chart]); filtered != nil && yaml.Unmarshal(filtered, &releases) == nil {
			return releases, nil
		}
		fullIndex, err := x.parseAll()
		return fullIndex[chart], err
	})
}

// Find returns the release whose version equals version, or else the highest that
// satisfies it as a range. It mirrors Helm's IndexFile.Get.
func (x *Index) Find(chart, version string) (Release, error) {
	releases, err := x.listReleases(chart)
	if err != nil {
		return Release{}, err
	}
	if len(releases) == 0 {
		return Release{}, errors.New("the repository's index has no such chart; check its name")
	}
	constraint, rangeErr := semver.NewConstraint(cmp.Or(version, "*"))
	var best Release
	var highest, newest *semver.Version
	for _, release := range releases {
		parsed, err := semver.NewVersion(release.Version)
		if err != nil || len(release.URLs) == 0 {
			continue
		}
		if release.Version == version {
			return release, nil
		}
		if newest == nil || parsed.GreaterThan(newest) {
			newest = parsed
		}
		if rangeErr == nil && constraint.Check(parsed) && (highest == nil || parsed.GreaterThan(highest)) {
			best, highest = release, parsed
		}
	}
	switch {
	case newest == nil:
		return Release{}, errors.New("the repository's index has no release of the chart with a valid version and a URL")
	case highest == nil:
		return Release{}, fmt.Errorf("the repository's index has no such version; the highest is %s", newest.Original())
	}
	return best, nil
}
