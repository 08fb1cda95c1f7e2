package ignore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// jqTimeout is how long an expression may run on one object, as in Argo CD.
const jqTimeout = time.Second

// jqCache caches compiled jq expressions by their text.
type jqCache struct{ byText memo.Map[string, *jqProgram] }

type jqProgram struct {
	code *gojq.Code
	// timedOut is set after the first timeout, so that later resources do not each wait for jqTimeout.
	timedOut atomic.Bool
}

// CheckJQ reports why an expression cannot select fields, if it cannot.
func CheckJQ(expression string) error {
	_, err := compileJQ(expression)
	return err
}

func compileJQ(expression string) (*jqProgram, error) {
	query, err := gojq.Parse("[path(" + expression + ")]")
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	return &jqProgram{code: code}, err
}

// markSelected marks what an expression selects in each object. It marks nothing in one on which the expression fails.
func (p *jqCache) markSelected(expression string, mark uint8, roots ...*object.Node) error {
	compiled, err := p.byText.Do(expression, func() (*jqProgram, error) { return compileJQ(expression) })
	if err != nil {
		return err
	}
	var failures []error
	for _, root := range roots {
		selected, err := compiled.selectNodes(root, mark)
		for _, n := range selected {
			n.Marks |= mark
		}
		failures = append(failures, err)
	}
	// Rules often iterate over a field that only some objects have, and Argo CD ignores such errors.
	for _, err := range failures {
		if errors.Is(err, errTimeout) || errors.Is(err, errSelectsRoot) {
			return err
		}
	}
	return nil
}

var (
	errTimeout     = errors.New("evaluation exceeded the timeout of 1s")
	errSelectsRoot = errors.New("it selects the whole resource")
)

func (p *jqProgram) selectNodes(root *object.Node, mark uint8) ([]*object.Node, error) {
	if p.timedOut.Load() {
		return nil, errTimeout
	}
	input := root.ToGoValue(mark)
	ctx, cancel := context.WithTimeout(context.Background(), jqTimeout)
	defer cancel()
	result, _ := p.code.RunWithContext(ctx, input).Next()
	if err, failed := result.(error); failed {
		if errors.Is(err, context.DeadlineExceeded) {
			p.timedOut.Store(true)
			return nil, errTimeout
		}
		return nil, err
	}
	var selected []*object.Node
	paths, _ := result.([]any)
	for _, path := range paths {
		steps, _ := path.([]any)
		if len(steps) == 0 {
			return nil, errSelectsRoot
		}
		selected = append(selected, resolveJQPath(root, steps, mark)...)
	}
	return selected, nil
}

// resolveJQPath returns the nodes at a jq path, whose steps are keys, indices and slices.
func resolveJQPath(n *object.Node, steps []any, mark uint8) []*object.Node {
	if n == nil {
		return nil
	}
	if len(steps) == 0 {
		return []*object.Node{n}
	}
	if key, ok := steps[0].(string); ok {
		return resolveJQPath(n.Get(key), steps[1:], mark)
	}
	if n.Kind != object.List {
		return nil
	}
	bounds, ok := steps[0].(map[string]any)
	if !ok {
		return resolveJQPath(getItem(n, toInt(steps[0], len(n.Items)), mark), steps[1:], mark)
	}
	items := n.ListUnmarked(mark)
	clamp := func(i int) int {
		if i < 0 {
			i += len(items)
		}
		return min(max(i, 0), len(items))
	}
	start, end := clamp(toInt(bounds["start"], 0)), clamp(toInt(bounds["end"], len(items)))
	items = items[start:max(start, end)]
	if len(steps) == 1 {
		return items
	}
	return resolveJQPath(&object.Node{Kind: object.List, Items: items}, steps[1:], mark)
}

// toInt reads any of the types that gojq uses for a number.
func toInt(value any, fallback int) int {
	i, err := strconv.Atoi(fmt.Sprint(value))
	if err != nil {
		return fallback
	}
	return i
}
