package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The sources of a version.
const (
	imageTag     = "image tag"
	appVersion   = "chart appVersion"
	installURL   = "install URL"
	versionLabel = "version label"
)

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:v|release-)?(\d+\.\d+)(?:$|[.+_@-])`) })

// addVersion records tag if it is a release version, unlike "stable" or a digest.
func (f *collector) addVersion(from origin, source, tag string) {
	if tag == "" {
		return
	}
	if match := versionPattern().FindStringSubmatch(tag); match != nil {
		f.entries = append(f.entries, settingSource{origin: from, category: categoryVersion, name: source, version: match[1]})
	}
}

// addImageVersion records the Argo CD version in the tag of a repo-server's image.
func (f *collector) addImageVersion(from origin, image string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	if name == "argocd" || name == "argo-cd" {
		f.addVersion(from, imageTag, tag)
	}
}

// selectVersion returns the installation's version and its source. An image
// tag overrides the version of a chart or an install URL.
func (f *collector) selectVersion() (version, reason string) {
	entries := f.listHighestPrecedence(categoryVersion)
	for _, source := range []string{imageTag, appVersion, installURL, versionLabel} {
		i := slices.IndexFunc(entries, func(entry settingSource) bool { return entry.name == source })
		if i < 0 {
			continue
		}
		first := entries[i]
		for _, other := range entries {
			if other.name == source && other.version != first.version {
				f.reportConflict("the version of Argo CD", first.description, other.origin)
			}
		}
		return first.version, fmt.Sprintf("%s in %s", source, first.description)
	}
	return "", ""
}
