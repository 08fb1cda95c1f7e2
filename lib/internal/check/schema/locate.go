package schema

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// locateField returns the location of path, or of its nearest existing ancestor, in the document that starts at line of file.
func locateField(f *evaluate.Fleet, file string, line int, path []string) (string, int) {
	if file == "" {
		return file, line
	}
	content, err := f.Repository.Tree.Snapshot.ReadFile(file)
	if err != nil {
		return file, line
	}
	for start, document := range manifest.Documents(manifest.DecodeText(content)) {
		var root yaml.Node
		if start == line && yaml.Unmarshal(document, &root) == nil && len(root.Content) > 0 {
			return file, start + findFieldLine(root.Content[0], path, 1) - 1
		}
	}
	return file, line
}

func findFieldLine(n *yaml.Node, path []string, line int) int {
	if len(path) == 0 {
		return line
	}
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode && strconv.Itoa(i) == path[0]:
			return findFieldLine(child, path[1:], child.Line)
		case n.Kind == yaml.MappingNode && i%2 == 0 && child.Value == path[0]:
			return findFieldLine(n.Content[i+1], path[1:], child.Line)
		}
	}
	return line
}
