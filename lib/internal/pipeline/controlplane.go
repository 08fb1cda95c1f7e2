package pipeline

import (
	"context"
	"encoding/json/jsontext"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// listControlPlane returns the side's ControlPlane records, sorted by file.
func (s *discoveredSide) listControlPlane(ctx context.Context, allFleets []*evaluate.Fleet, showSecrets bool) []*fleet.ControlPlane {
	objects, environments := discover.ListControlPlane(evaluate.Unwrap(s.fleets))
	for file, kind := range s.listConfigurationFiles() {
		objects[file] = s.readConfigurationFile(file, kind)
	}
	var records []*fleet.ControlPlane
	for _, file := range slices.Sorted(maps.Keys(objects)) {
		record, manifests := &fleet.ControlPlane{Side: s.name, File: file}, objects[file]
		if len(environments[file]) == 1 {
			record.Environment = environments[file][0]
		}
		if !showSecrets {
			source := mask.Source(manifests).Manifests
			manifests = slices.Clone(evaluate.MaskManifests(ctx, allFleets, source))
			for i := range manifests {
				manifests[i] = mask.RestorePublicKeys(manifests[i], source[i])
			}
		}
		for _, m := range manifests {
			record.Objects = append(record.Objects, jsontext.Value(m.JSON))
		}
		records = append(records, record)
	}
	return records
}

// listConfigurationFiles maps each file of the side that configures drydock to the kind of its object.
func (s *discoveredSide) listConfigurationFiles() map[string]string {
	files := map[string]string{s.Config.File: "Configuration"}
	for _, f := range s.fleets {
		for _, file := range f.ListFixtureFiles() {
			files[file] = "Fixture"
		}
	}
	delete(files, "")
	return files
}

// readConfigurationFile wraps the documents of file in one object, so that a diff can show them. The side may lack the file.
func (s *discoveredSide) readConfigurationFile(file, kind string) []manifest.Manifest {
	content, err := s.ReadFile(file)
	if err != nil {
		return nil
	}
	var documents []any
	for _, document := range manifest.Documents(manifest.DecodeText(content)) {
		if value, _ := manifest.ParseValue(document); value != nil { // Loading the file reports a syntax error.
			documents = append(documents, value)
		}
	}
	object := map[string]any{"apiVersion": fleet.APIVersion, "kind": kind, "metadata": map[string]any{"name": file}, "spec": documents}
	if len(documents) == 1 {
		object["spec"] = documents[0]
	}
	m, err := manifest.Of(object)
	if err != nil {
		return nil
	}
	return []manifest.Manifest{m}
}
