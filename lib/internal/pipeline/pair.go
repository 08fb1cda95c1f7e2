package pipeline

import (
	"maps"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// applicationSide contains the Applications of one side that have a given name: usually one, or none.
type applicationSide struct {
	side  fleet.Side
	fleet *evaluate.Fleet
	apps  []*discover.Application
}

// applicationPair contains both sides of one identity. It is the unit of selection, sharding and change detection.
type applicationPair struct {
	name        fleet.Name
	environment *environment
	base, head  applicationSide
	// reasons say why the sides may differ. A pair without any is unchanged.
	reasons []string
}

func (u *applicationPair) listSides() []applicationSide { return []applicationSide{u.base, u.head} }

// environment is one environment on both sides. Either fleet may be nil.
type environment struct {
	base, head *evaluate.Fleet
	// applications are the Applications, sorted, and entries the rendered roots.
	applications, entries []*applicationPair
	// hasSameSettings may be called only if both fleets exist.
	hasSameSettings func() bool
}

// pairEnvironments returns the environments that --env selects, sorted. base may be nil.
func pairEnvironments(head, base *discoveredSide) []*environment {
	names := map[string]bool{}
	for _, s := range []*discoveredSide{head, base} {
		if s == nil {
			continue
		}
		for _, f := range s.fleets {
			if f.IsSelected() {
				names[f.Name] = true
			}
		}
	}
	var all []*environment
	for _, name := range slices.Sorted(maps.Keys(names)) {
		env := &environment{base: base.getFleet(name), head: head.getFleet(name)}
		env.hasSameSettings = sync.OnceValue(func() bool { return env.base.ComputeDigest() == env.head.ComputeDigest() })
		env.applications = env.pairByName(func(f *evaluate.Fleet) []*discover.Application { return f.Applications })
		env.entries = env.pairByName(func(f *evaluate.Fleet) []*discover.Application { return f.RenderedEntries })
		all = append(all, env)
	}
	return all
}

func (env *environment) pairByName(members func(*evaluate.Fleet) []*discover.Application) []*applicationPair {
	byName := map[fleet.Name]*applicationPair{}
	getPair := func(name fleet.Name) *applicationPair {
		if byName[name] == nil {
			byName[name] = &applicationPair{name: name, environment: env, base: applicationSide{side: fleet.Base, fleet: env.base}, head: applicationSide{side: fleet.Head, fleet: env.head}}
		}
		return byName[name]
	}
	if env.base != nil {
		for _, app := range members(env.base) {
			u := getPair(app.Name)
			u.base.apps = append(u.base.apps, app)
		}
	}
	if env.head != nil {
		for _, app := range members(env.head) {
			u := getPair(app.Name)
			u.head.apps = append(u.head.apps, app)
		}
	}
	pairs := make([]*applicationPair, 0, len(byName))
	for _, name := range slices.SortedFunc(maps.Keys(byName), discover.CompareNames) {
		pairs = append(pairs, byName[name])
	}
	return pairs
}
