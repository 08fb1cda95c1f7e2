package diff

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// resourceVersion is a resource on one side. The zero value represents an absent resource.
type resourceVersion struct {
	id   fleet.Resource
	text jsontext.Value
	node *object.Node
}

func parseVersion(text jsontext.Value) (resourceVersion, error) {
	if len(text) == 0 {
		return resourceVersion{}, nil
	}
	n, err := object.Parse(text)
	if err != nil {
		return resourceVersion{}, err
	}
	if n.Kind != object.Map {
		return resourceVersion{}, errors.New("a manifest is not an object")
	}
	id := fleet.Resource{Kind: n.GetString("kind"), Namespace: n.GetString("metadata", "namespace"), Name: cmp.Or(n.GetString("metadata", "name"), n.GetString("metadata", "generateName"))}
	if group, _, ok := strings.Cut(n.GetString("apiVersion"), "/"); ok {
		id.Group = group
	}
	return resourceVersion{id, text, n}, nil
}

// resourceChange is a resource whose text differs between the sides.
type resourceChange struct{ before, after resourceVersion }

func (c resourceChange) id() fleet.Resource {
	if c.after.node != nil {
		return c.after.id
	}
	return c.before.id
}

// matchManifests pairs the manifests that differ, sorted by identity. It parses no others.
func matchManifests(before, after []jsontext.Value) ([]resourceChange, error) {
	before, after = dropCommon(before, after)
	var changes []resourceChange
	for _, text := range before {
		v, err := parseVersion(text)
		if err != nil {
			return nil, err
		}
		changes = append(changes, resourceChange{before: v})
	}
	var addedVersions []resourceVersion
	for _, text := range after {
		v, err := parseVersion(text)
		if err != nil {
			return nil, err
		}
		addedVersions = append(addedVersions, v)
	}
	for _, key := range []func(fleet.Resource) fleet.Resource{func(id fleet.Resource) fleet.Resource { return id }, stripHashSuffix} {
		unmatched := map[fleet.Resource][]int{}
		for i, c := range changes {
			if c.after.node == nil {
				unmatched[key(c.before.id)] = append(unmatched[key(c.before.id)], i)
			}
		}
		addedVersions = slices.DeleteFunc(addedVersions, func(v resourceVersion) bool {
			queue := unmatched[key(v.id)]
			if len(queue) > 0 {
				changes[queue[0]].after, unmatched[key(v.id)] = v, queue[1:]
			}
			return len(queue) > 0
		})
	}
	for _, v := range addedVersions {
		changes = append(changes, resourceChange{after: v})
	}
	slices.SortStableFunc(changes, func(x, y resourceChange) int {
		a, b := x.id(), y.id()
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return changes, nil
}

// dropCommon returns each side's texts without those that the other has too.
func dropCommon(before, after []jsontext.Value) (oldManifests, newManifests []jsontext.Value) {
	seed := maphash.MakeSeed()
	indexesByHash := make(map[uint64][]int, len(before))
	for i, text := range before {
		sum := maphash.Bytes(seed, text)
		indexesByHash[sum] = append(indexesByHash[sum], i)
	}
	oldManifests = slices.Clone(before)
	for _, text := range after {
		sum := maphash.Bytes(seed, text)
		if queue := indexesByHash[sum]; len(queue) > 0 && bytes.Equal(oldManifests[queue[0]], text) {
			oldManifests[queue[0]], indexesByHash[sum] = nil, queue[1:]
		} else {
			newManifests = append(newManifests, text)
		}
	}
	return slices.DeleteFunc(oldManifests, func(text jsontext.Value) bool { return text == nil }), newManifests
}

// stripHashSuffix replaces the content hash that Kustomize or a chart's sha256sum appends to the name of a ConfigMap or Secret with "#".
func stripHashSuffix(id fleet.Resource) fleet.Resource {
	index := strings.LastIndexByte(id.Name, '-')
	if id.Group != "" || id.Kind != "ConfigMap" && id.Kind != "Secret" || index < 0 {
		return id
	}
	suffix := id.Name[index+1:]
	if len(suffix) == 10 && strings.Trim(suffix, "2456789bcdfghkmt") == "" || len(suffix) >= 7 && strings.Trim(suffix, "0123456789abcdef") == "" {
		id.Name = id.Name[:index] + "-#"
	}
	return id
}
