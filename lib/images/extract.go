// Package images finds the container images that a fleet deploys, and those that a change adds, removes or replaces.
package images

import (
	"bytes"
	"cmp"
	_ "crypto/sha256" // A digest is valid only if its algorithm is linked.
	_ "crypto/sha512"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/distribution/reference"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Reference is an image reference as written in a manifest, and its components.
type Reference struct {
	Image string `json:"image"`
	// Repository is the short form of the name: nginx for docker.io/library/nginx.
	Repository string `json:"repository"`
	Registry   string `json:"registry,omitzero"`
	Tag        string `json:"tag,omitzero"`
	Digest     string `json:"digest,omitzero"`
	// Invalid marks a container's image that no runtime would accept. Its Repository is the whole text.
	Invalid bool `json:"invalid,omitzero"`
	// Masked marks an image that is encrypted, or comes from a vault, in whole or in part.
	Masked bool `json:"masked,omitzero"`

	// rawImage is Image with the digests of its masks, which distinguish masked values.
	rawImage string
}

// GetUnusableReason returns why a runtime or scanner cannot use the reference: "invalid", "masked", or "" if it can.
func (r Reference) GetUnusableReason() string {
	switch {
	case r.Masked:
		return "masked"
	case r.Invalid:
		return "invalid"
	}
	return ""
}

// Use is a location in a manifest that references an image.
type Use struct {
	Environment string `json:"environment,omitzero"`
	Application string `json:"application"`
	Kind        string `json:"kind"`
	Namespace   string `json:"namespace,omitzero"`
	Name        string `json:"name"`
	// Container is the container's name. For any other location, Field is its path, such as "spec.image".
	Container string `json:"container,omitzero"`
	Field     string `json:"field,omitzero"`
}

type occurrence struct {
	Reference
	Use
}

// referenceParser caches parsed references, because a fleet repeats a few images many times.
type referenceParser map[string]Reference

func (p referenceParser) parse(image string) Reference {
	if cached, ok := p[image]; ok {
		return cached
	}
	r := Reference{Image: image, Repository: image, Invalid: true}
	if redacted := object.HideDigests(image, ""); redacted != image {
		r = Reference{Image: redacted, Repository: redacted, Masked: true}
	} else if named, err := reference.ParseNormalizedNamed(image); err == nil {
		r = Reference{Image: image, Repository: reference.FamiliarName(named), Registry: reference.Domain(named)}
		if tagged, ok := named.(reference.Tagged); ok {
			r.Tag = tagged.Tag()
		}
		if digested, ok := named.(reference.Digested); ok {
			r.Digest = digested.Digest().String()
		}
	}
	r.rawImage = image
	p[image] = r
	return r
}

// extract finds the images in an Application's manifests. A nil Application has none.
func (p referenceParser) extract(app *fleet.Application) ([]occurrence, error) {
	if app == nil {
		return nil, nil
	}
	f := imageFinder{parser: p}
	for i, manifest := range app.Manifests {
		// Manifests are compact JSON, so a substring test avoids parsing most of them, including large CRDs.
		if !bytes.Contains(manifest, []byte(`image":"`)) && (!bytes.Contains(manifest, []byte(`image":{`)) || !bytes.Contains(manifest, []byte(`reference":"`))) {
			continue
		}
		var object map[string]any
		if err := json.Unmarshal(manifest, &object, jsontext.AllowDuplicateNames(true)); err != nil {
			return nil, fmt.Errorf("%s: manifest %d: %w", app.ID(), i+1, err)
		}
		if getString(object, "kind") == "Secret" && !strings.Contains(getString(object, "apiVersion"), "/") {
			continue
		}
		metadata, _ := object["metadata"].(map[string]any)
		f.resource = Use{Environment: app.Environment, Application: app.ID().String(), Kind: getString(object, "kind"),
			Namespace: getString(metadata, "namespace"), Name: cmp.Or(getString(metadata, "name"), getString(metadata, "generateName"))}
		f.walk(object, nil)
	}
	return f.occurrences, nil
}

func getString(object map[string]any, key string) string {
	s, _ := object[key].(string)
	return s
}

type imageFinder struct {
	parser      referenceParser
	resource    Use
	occurrences []occurrence
}

// walk records the images in value. path contains the segments that lead to value, such as ".spec" and "[0]".
func (f *imageFinder) walk(value any, path []string) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			f.walk(item, append(path, "["+strconv.Itoa(i)+"]"))
		}
	case map[string]any:
		f.recordImage(value, path)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch child := value[key].(type) {
			case []any, map[string]any:
				f.walk(child, append(path, "."+key))
			}
		}
	}
}

// recordImage records the image in the "image" field of object, if there is one.
func (f *imageFinder) recordImage(object map[string]any, path []string) {
	var list string
	if n := len(path); n >= 2 && path[n-1][0] == '[' {
		list = path[n-2]
	}
	image, field := getString(object, "image"), ".image"
	if volume, ok := object["image"].(map[string]any); ok && list == ".volumes" {
		image, field = getString(volume, "reference"), ".image.reference"
	}
	if image == "" {
		return
	}
	found := occurrence{f.parser.parse(image), f.resource}
	if list == ".containers" || list == ".initContainers" || list == ".ephemeralContainers" {
		found.Container = getString(object, "name")
	}
	if found.Container == "" {
		// Outside a container, an "image" field may be a URL, a pattern or a template.
		if found.Invalid && field == ".image" {
			return
		}
		found.Field = (strings.Join(path, "") + field)[1:]
	}
	f.occurrences = append(f.occurrences, found)
}
