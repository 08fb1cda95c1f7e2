package appset

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/argoproj/argo-cd/v3/applicationset/utils"

	"github.com/kubectl-drydock/drydock/lib/internal/render/helm/funcs"
)

// Limits on one run of one template.
const (
	maxSteps = 1_000_000
	maxBytes = 4 << 20
)

var (
	errStepLimit = fmt.Errorf("execution exceeded the limit of %d loop iterations and writes", maxSteps)
	errTooLarge  = fmt.Errorf("a value exceeds the limit of %d MiB or %d items", maxBytes>>20, maxSteps)
)

// engine executes the Go templates of one ApplicationSet, parsing each once. It is not safe for concurrent use.
type engine struct {
	ctx                context.Context
	options            []string
	parsed             map[string]*template.Template
	deterministicFuncs *funcs.Set
	functions          template.FuncMap
	// steps counts the writes of the current execution, and depth its nested tpl calls.
	steps, depth int
	// failure is the first error. Later executions return it without running.
	failure error
}

func newEngine(ctx context.Context, options []string) *engine {
	// An unknown option panics, as it does in Argo CD.
	template.New("").Option(options...)
	deterministicFuncs := funcs.NewCache().NewSet(4, false)
	return &engine{ctx: ctx, options: options, parsed: map[string]*template.Template{}, deterministicFuncs: deterministicFuncs, functions: buildFuncMap(deterministicFuncs)}
}

func (e *engine) renderTemplate(text string, p params) (string, error) {
	if e.failure != nil {
		return "", e.failure
	}
	e.steps = 0
	// Reset the seed, so that deterministic values do not depend on earlier Applications.
	e.deterministicFuncs.Reset()
	result, err := e.parseAndExecute(text, p)
	if err != nil {
		e.failure = fmt.Errorf("template %.200q: %w", text, err)
	}
	return result, e.failure
}

func (e *engine) parseAndExecute(text string, p params) (string, error) {
	t := e.parsed[text]
	if t == nil {
		t = template.New("base").Option(e.options...)
		t.Funcs(template.FuncMap{"tpl": func(text string, data any) (string, error) { return e.executeTpl(t, text, data) }})
		if err := e.parse(t, text); err != nil {
			return "", err
		}
		e.parsed[text] = t
	}
	return e.execute(t, p)
}

func (e *engine) execute(t *template.Template, data any) (string, error) {
	out := limitedWriter{engine: e}
	err := t.Execute(&out, data)
	return out.text.String(), err
}

// executeTpl executes text with access to the templates that caller defines.
func (e *engine) executeTpl(caller *template.Template, text string, data any) (string, error) {
	if e.depth >= utils.TPL_FUNC_MAX_RECURSION_DEPTH {
		return "", fmt.Errorf("tpl is nested more than %d deep", e.depth)
	}
	e.depth++
	defer func() { e.depth-- }()
	templateSet, err := caller.Clone()
	if err != nil {
		return "", err
	}
	t := templateSet.New(caller.Name())
	if err := e.parse(t, text); err != nil {
		return "", err
	}
	result, err := e.execute(t, data)
	return strings.ReplaceAll(result, "<no value>", ""), err
}

// parse parses text into t and inserts an empty write in each loop body and
// template, so that limitedWriter can enforce maxSteps.
func (e *engine) parse(t *template.Template, text string) error {
	usedFuncs := template.FuncMap{}
	for name, function := range e.functions {
		if strings.Contains(text, name) {
			usedFuncs[name] = wrapWithLimits(name, reflect.ValueOf(function))
		}
	}
	if _, err := t.Funcs(usedFuncs).Parse(text); err != nil {
		return err
	}
	for _, defined := range t.Templates() {
		insertStepMarkers(defined.Root, true)
	}
	return nil
}

func insertStepMarkers(list *parse.ListNode, counted bool) {
	if list == nil || len(list.Nodes) > 0 && isStepMarker(list.Nodes[0]) {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		default:
			continue
		}
		insertStepMarkers(branch.List, branch.NodeType == parse.NodeRange)
		insertStepMarkers(branch.ElseList, false)
	}
	if counted {
		list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
	}
}

func isStepMarker(node parse.Node) bool {
	text, ok := node.(*parse.TextNode)
	return ok && text.Text == nil
}

// limitedWriter buffers template output. It fails when maxSteps or maxBytes is exceeded or the context is cancelled.
type limitedWriter struct {
	engine *engine
	text   strings.Builder
}

func (o *limitedWriter) Write(text []byte) (int, error) {
	o.engine.steps++
	switch {
	case o.engine.steps > maxSteps:
		return 0, errStepLimit
	case o.text.Len()+len(text) > maxBytes:
		return 0, errTooLarge
	case o.engine.ctx.Err() != nil:
		return 0, context.Cause(o.engine.ctx)
	}
	return o.text.Write(text)
}
