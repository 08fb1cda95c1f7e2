package helm

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kubectl-drydock/drydock/lib/internal/render/helm/funcs"
)

// driverTemplate executes the templates that session.Serve yields, and then fails so that the engine executes no other template.
const driverTemplate = `{{ range .Values.session.Serve .Files }}{{ .Return (include .Name .Scope) }}{{ end }}{{ fail "" }}`

// session keeps a chart's templates parsed. Helm's engine parses every template on every call, so a session makes one call and
// suspends inside it, as a coroutine, between releases. It is not safe for concurrent use. Reusing sessions saves 27% of CPU time on
// six large public charts in six environments.
type session struct {
	key       sessionKey
	functions *funcs.Set
	// usesWholeAPIList is true if the function of that name is true for any template.
	usesWholeAPIList bool
	// filesType is the type of .Files, which Helm does not export.
	filesType reflect.Type

	pending []*templateCall
	suspend func(struct{}) bool
	resume  func() (struct{}, bool)
	stop    func()
	err     error
}

// sessionKey identifies a set of templates and functions.
type sessionKey struct {
	chartKey
	// enabledCharts lists the subcharts that are in use.
	enabledCharts string
	realValues    bool
}

// templateCall is the execution of one template file.
type templateCall struct {
	Name  string
	Scope map[string]any

	basePath, text string
}

// Return stores the template's output. driverTemplate calls it.
func (c *templateCall) Return(text string) string {
	c.text = strings.ReplaceAll(text, "<no value>", "") // As Helm's engine does.
	return ""
}

// startSession parses a chart's templates.
func (e *Engine) startSession(key sessionKey, root *chart.Chart) (*session, error) {
	s := &session{key: key, functions: e.functions.NewSet(key.major, key.realValues)}
	instrumented, depth := cloneHelm4Chart(root), 0
	for c := range walkCharts(instrumented) {
		for _, template := range c.Templates {
			depth = max(depth, strings.Count(c.ChartFullPath(), "/")+strings.Count(template.Name, "/"))
			s.usesWholeAPIList = s.usesWholeAPIList || usesWholeAPIList(template.Data)
		}
	}
	// The engine starts with the deepest file.
	instrumented.Templates = append(slices.Clip(instrumented.Templates), &common.File{Name: strings.Repeat("-/", depth+1) + "-", Data: []byte(driverTemplate)})
	functions := s.functions.Map()
	s.resume, s.stop = iter.Pull(func(idle func(struct{}) bool) {
		s.suspend = idle
		values := common.Values{"Values": map[string]any{"session": s}}
		_, s.err = engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), instrumented, values)
	})
	return s, s.run(nil)
}

// Serve is called by driverTemplate. It yields the template calls of each release, and suspends the coroutine between releases.
func (s *session) Serve(files any) iter.Seq[*templateCall] {
	s.filesType = reflect.TypeOf(files)
	return func(yield func(*templateCall) bool) {
		for s.suspend(struct{}{}) {
			for _, c := range s.pending {
				c.Scope["Template"] = getDialect(s.key.major).wrapValues(map[string]any{"Name": c.Name, "BasePath": c.basePath})
				if !yield(c) {
					return
				}
			}
			s.pending = nil
		}
	}
}

// run executes the calls in order. An error ends the session.
func (s *session) run(calls []*templateCall) error {
	s.pending = calls
	s.resume()
	return s.err
}

// walkCharts yields root and its transitive dependencies, breadth first.
func walkCharts(root *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{root}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Dependencies()...)
		}
	}
}

// maxIdleSessions limits the number of sessions in a sessionPool.
const maxIdleSessions = 64

// sessionPool holds the sessions that are not in use, oldest first.
type sessionPool struct {
	mu   sync.Mutex
	idle []*session
}

// acquire removes and returns an idle session for key, or returns nil.
func (p *sessionPool) acquire(key sessionKey) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, s := range slices.Backward(p.idle) {
		if s.key == key {
			p.idle = slices.Delete(p.idle, i, i+1)
			return s
		}
	}
	return nil
}

func (p *sessionPool) release(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, s); len(p.idle) > maxIdleSessions {
		p.idle[0].stop()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (p *sessionPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.idle {
		s.stop()
	}
	p.idle = nil
}
