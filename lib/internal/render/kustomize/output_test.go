package kustomize

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

var edgeCaseScalars = []string{
	"", "a", "b c", "on", "No", "y", "true", "True", "false", "null", "~", "Null", "0", "-0", "7", "-7", "+7", "010", "0o17", "0x1F", "0b1", "1_000", "1:30",
	"9007199254740993", "9223372036854775807", "9223372036854775808", "123456789012345678901234567890", "1.0", "1e3", ".5", ".inf", ".nan",
	"2001-01-02", "2001-01-02T03:04:05Z", "2001-01-02 03:04:05", "<<", "=", "---", "...", "-", "?", ":", ": ", "#", " #", "&a", "*a", "!", "|", ">", "'", `"`, `\`, "{", "[", ",",
	"<b>&", "%", " ", "  ", "\t", "\n", "\n", "\n", "\n\n", "\n ", "\r", "\x00", "\x7f", "\u0085", "\u00a0", "é", "\u2028", "\ufeff", "\ufffd", "😀", "\xff", strings.Repeat("word ", 20),
}

func generateNode(r *rand.Rand, depth int) *yaml.Node {
	if depth > 0 && r.IntN(2) == 0 {
		node := &yaml.Node{Kind: yaml.SequenceNode, Style: []yaml.Style{0, 0, yaml.FlowStyle}[r.IntN(3)]}
		if r.IntN(2) == 0 {
			node.Kind = yaml.MappingNode
		}
		for range r.IntN(3) {
			if node.Kind == yaml.MappingNode {
				node.Content = append(node.Content, generateNode(r, 0))
			}
			node.Content = append(node.Content, generateNode(r, depth-1))
		}
		return node
	}
	node := &yaml.Node{
		Kind:  yaml.ScalarNode,
		Tag:   []string{"", "", "", "!!str", "!!str", "!!str", "!!int", "!!bool", "!!null", "!!float", "!!binary", "!"}[r.IntN(12)],
		Style: []yaml.Style{0, 0, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle, yaml.TaggedStyle}[r.IntN(8)],
	}
	for range []int{1, 1, 2, 3, 5}[r.IntN(5)] {
		node.Value += edgeCaseScalars[r.IntN(len(edgeCaseScalars))]
	}
	return node
}

func TestNodeConversionMatchesYAMLRoundTrip(t *testing.T) {
	r, direct := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 10000
	for range rounds {
		objects, err := parseObjects([]byte("apiVersion: v1\nkind: A\nmetadata:\n  name: a\n"))
		if err != nil {
			t.Fatal(err)
		}
		root := objects[0].YNode()
		root.Content = append(root.Content, yaml.NewStringRNode("spec").YNode(), generateNode(r, 3))
		if _, ok := convertMapping(root, false); !ok {
			continue
		}
		direct++
		actual, err := toManifests(objects, new(manifest.Parser))
		if err != nil {
			t.Fatal(err)
		}
		expected, err := convertViaYAML(objects[0], true, new(manifest.Parser))
		if err != nil {
			t.Errorf("actual %s, but the program's way fails: %v", actual[0].JSON, err)
		} else if string(actual[0].JSON) != string(expected[0].JSON) {
			t.Errorf("actual  %s\nexpected %s\nfrom %q", actual[0].JSON, expected[0].JSON, objects[0].MustString())
		}
	}
	if direct < rounds/5 {
		t.Errorf("only %d objects were taken from their nodes", direct)
	}
}
