package diff

import (
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// compareControlPlane returns one element for each file in which an object changed.
// Objects are paired by identity within an environment, so moving one to another file is no change.
func (c *comparer) compareControlPlane(o *pair.Overview) ([]*Application, error) {
	sides := [2][]*fleet.ControlPlane{o.OldControlPlane, o.NewControlPlane}
	isOnBothSides := func(environment string) bool {
		hasName := func(r *fleet.ControlPlane) bool { return r.Environment == environment }
		return slices.ContainsFunc(sides[0], hasName) && slices.ContainsFunc(sides[1], hasName)
	}
	objects, fileByObject := map[string][2][]jsontext.Value{}, map[*byte]string{}
	for i, records := range sides {
		for _, record := range records {
			environment := record.Environment
			if !isOnBothSides(environment) {
				environment = ""
			}
			objectsBySide := objects[environment]
			objectsBySide[i] = append(objectsBySide[i], record.Objects...)
			objects[environment] = objectsBySide
			for _, text := range record.Objects {
				fileByObject[&text[0]] = record.File
			}
		}
	}
	var files []*Application
	for _, environment := range slices.Sorted(maps.Keys(objects)) {
		changes, err := matchManifests(objects[environment][0], objects[environment][1])
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			text := change.after.text
			if text == nil {
				text = change.before.text
			}
			name := fileByObject[&text[0]]
			index := slices.IndexFunc(files, func(file *Application) bool { return file.Name == name })
			file := &Application{Name: name, Label: object.SanitizeLine(name), Change: Modified, Origin: fleet.Origin{File: name}, policy: fleet.Policy{ShowIgnoredFields: true}}
			if index >= 0 {
				file = files[index]
			}
			w := comparison{comparer: c, app: file, old: &fleet.Application{}, new: &fleet.Application{}}
			if resource := w.diffVisibleFields(change.id(), change.before, change.after, nil, nil, file.policy); resource != nil {
				if file.Resources = append(file.Resources, resource); index < 0 {
					files = append(files, file)
				}
			}
		}
	}
	slices.SortFunc(files, func(a, b *Application) int { return cmp.Compare(a.Name, b.Name) })
	return files, nil
}
