// Package funcs provides replacements for Helm's template functions: deterministic versions of the nondeterministic ones, and faster
// equivalents of the most expensive ones.
package funcs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// sprigFunctions returns the Sprig functions on which Helm's are based.
var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

// Set contains the template functions and their per-render state. It serves one render at a time.
type Set struct {
	// AlternateSeed selects different fake values and a later fixed time.
	AlternateSeed bool

	cache      *Cache
	helmMajor  int
	realValues bool
	// callCounts counts the calls of fake functions by name and arguments.
	callCounts            map[string]int
	nondeterministicCalls map[string]bool
}

// NewSet returns the functions for Helm version helmMajor. If realValues is true, the random, certificate and clock functions return
// real values, and their calls are only recorded.
func (c *Cache) NewSet(helmMajor int, realValues bool) *Set {
	return &Set{cache: c, helmMajor: helmMajor, realValues: realValues, callCounts: map[string]int{}, nondeterministicCalls: map[string]bool{}}
}

// Map returns the functions that replace Helm's.
func (s *Set) Map() template.FuncMap {
	all := s.cache.functions()
	maps.Copy(all, s.clockFunctions())
	for _, fakes := range []template.FuncMap{s.randomFunctions(), s.certificateFunctions()} {
		for name, fake := range fakes {
			if all[name] = fake; s.realValues {
				all[name] = s.wrapWithRecorder(name)
			}
		}
	}
	if !s.realValues {
		all["buildCustomCert"] = buildCustomCert
	}
	all["keys"], all["values"] = sortedKeys, sortedValues
	all["lookup"] = func(_, _, _, _ string) map[string]any {
		s.nondeterministicCalls["lookup"] = true
		return map[string]any{}
	}
	if s.helmMajor == 3 {
		for _, name := range []string{
			"mustToYaml", "mustToToml", "mustToDuration", "durationRoundTo", "durationTruncateTo",
			"durationNanoseconds", "durationMicroseconds", "durationMilliseconds", "durationSeconds",
			"durationMinutes", "durationHours", "durationDays", "durationWeeks",
		} {
			all[name] = func(...any) (string, error) { return "", fmt.Errorf("function %q is not defined in Helm 3", name) }
		}
	}
	return all
}

// Reset clears the per-render state, and returns the sorted names of the nondeterministic functions that were called.
func (s *Set) Reset() []string {
	names := slices.Sorted(maps.Keys(s.nondeterministicCalls))
	clear(s.nondeterministicCalls)
	clear(s.callCounts)
	return names
}

// wrapWithRecorder returns the Sprig function called name, wrapped to record its calls.
func (s *Set) wrapWithRecorder(name string) any {
	original := reflect.ValueOf(sprigFunctions()[name])
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		s.nondeterministicCalls[name] = true
		return original.Call(args)
	}).Interface()
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := make([]any, 0, len(dict))
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
