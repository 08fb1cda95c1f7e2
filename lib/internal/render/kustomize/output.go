package kustomize

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// toManifests returns the manifests that Argo CD would parse from the output of "kustomize build".
//
// That path serializes and parses each object three times, with two YAML libraries. Objects whose values are unaffected by it are
// converted directly from their nodes, which saves 11% of CPU time on cybozu-go/neco-apps.
func toManifests(objects []*resource.Resource, parser *manifest.Parser) ([]manifest.Manifest, error) {
	all := make([]manifest.Manifest, 0, len(objects))
	for i, object := range objects {
		var manifests []manifest.Manifest
		var err error
		if content, ok := convertMapping(object.YNode(), false); ok {
			manifests, err = manifest.FromObject(content)
		} else {
			manifests, err = convertViaYAML(object, i == len(objects)-1, parser)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		all = append(all, manifests...)
	}
	return all, nil
}

func convertViaYAML(object *resource.Resource, last bool, parser *manifest.Parser) ([]manifest.Manifest, error) {
	text, err := object.AsYAML()
	if err != nil {
		return nil, err
	}
	if last {
		text = bytes.TrimSuffix(text, []byte("\n")) // As Argo CD trims a program's output.
	}
	return parser.Split(text)
}

// maxSimpleKeyLength is below the length at which the YAML emitter switches to explicit key syntax.
const maxSimpleKeyLength = 120

// convertValue returns the Go value of node, and false unless a YAML round trip is known to produce the same value.
func convertValue(node *yaml.Node, inFlow bool) (any, bool) {
	switch node.Kind {
	case yaml.MappingNode:
		return convertMapping(node, inFlow)
	case yaml.SequenceNode:
		if node.Tag != "" && node.Tag != yaml.NodeTagSeq {
			return nil, false
		}
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var ok bool
			if items[i], ok = convertValue(item, inFlow || node.Style&yaml.FlowStyle != 0); !ok {
				return nil, false
			}
		}
		return items, true
	case yaml.ScalarNode:
		return convertScalar(node, inFlow)
	}
	return nil, false
}

func convertMapping(node *yaml.Node, inFlow bool) (map[string]any, bool) {
	if node.Kind != yaml.MappingNode || node.Tag != "" && node.Tag != yaml.NodeTagMap {
		return nil, false
	}
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		if !isRoundTripString(key) || key.Value == "<<" || len(key.Value) > maxSimpleKeyLength || strings.Contains(key.Value, "\n") {
			return nil, false
		}
		value, ok := convertValue(node.Content[i+1], inFlow)
		if !ok {
			return nil, false
		}
		fields[key.Value] = value
	}
	return fields, 2*len(fields) == len(node.Content)
}

func convertScalar(node *yaml.Node, inFlow bool) (any, bool) {
	if isRoundTripString(node) {
		return node.Value, true
	}
	if node.Style != 0 {
		return nil, false
	}
	switch node.ShortTag() {
	case yaml.NodeTagBool:
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	case yaml.NodeTagInt:
		n, err := strconv.ParseInt(node.Value, 10, 64)
		return n, err == nil && strconv.FormatInt(n, 10) == node.Value
	case yaml.NodeTagNull:
		return nil, node.Value == "null" || node.Value == "~" || node.Value == "" && !inFlow
	}
	return nil, false
}

func isRoundTripString(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Tag != yaml.NodeTagString && (node.Tag != "" || node.ShortTag() != yaml.NodeTagString) {
		return false
	}
	text, multiline := node.Value, false
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~', r == '\t':
		case r == '\n':
			multiline = true
		case r < 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r >= utf8.RuneError && r <= 0xffff:
			return false // Control characters, other line breaks and broken UTF-8.
		}
	}
	// The printers lose or add white space at the edges of block scalars, and around indented folded lines.
	folded := node.Style&yaml.FoldedStyle != 0
	if !multiline && !folded && node.Style&yaml.LiteralStyle == 0 {
		return true
	}
	return text == strings.TrimLeft(text, " \t\n") && !strings.HasSuffix(text, "\n\n") &&
		(!folded || !strings.Contains(text, "\n ") && !strings.Contains(text, "\n\t"))
}
