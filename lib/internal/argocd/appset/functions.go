package appset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm/funcs"
)

// buildFuncMap returns the template functions of Argo CD's applicationset/utils except tpl, with
// deterministic random and time functions. None reads the environment or the network.
func buildFuncMap(deterministicFuncs *funcs.Set) template.FuncMap {
	results := sprig.TxtFuncMap()
	maps.Copy(results, deterministicFuncs.Map())
	for _, name := range []string{"env", "expandenv", "getHostByName", "lookup"} {
		delete(results, name)
	}
	results["normalize"] = utils.SanitizeName
	results["slugify"] = func(args ...any) string {
		slugMutex.Lock()
		defer slugMutex.Unlock()
		return utils.SlugifyName(args...)
	}
	results["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	results["fromYaml"] = func(text string) (map[string]any, error) { return decodeYAML(text, map[string]any{}) }
	results["fromYamlArray"] = func(text string) ([]any, error) { return decodeYAML(text, []any{}) }
	// Override the built-in functions so that wrapWithLimits applies to them.
	results["print"], results["printf"], results["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	return results
}

func decodeYAML[T any](text string, value T) (T, error) {
	err := manifest.CheckAliases([]byte(text))
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &value)
	}
	return value, err
}

// slugMutex guards the global settings of package slug.
var slugMutex sync.Mutex

// slugifyBranch returns the branch_slug parameter for branch, as Argo CD's PullRequestGenerator.GenerateParams does.
func slugifyBranch(branch string) string {
	slugMutex.Lock()
	defer slugMutex.Unlock()
	slug.MaxLength, slug.EnableSmartTruncate = 50, true
	return slug.Make(strings.ReplaceAll(branch, "_", "-"))
}

// wrapWithLimits wraps function to reject oversized results and cyclic dicts, which would overflow the stack
// when printed. The wrapper panics, and text/template converts the panic to an error.
func wrapWithLimits(name string, function reflect.Value) any {
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	changesDict := name == "set" || strings.Contains(strings.ToLower(name), "merge")
	return reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
		if estimateResultSize(name, args) > maxBytes {
			panic(errTooLarge)
		}
		results := call(args)
		switch result := results[0]; {
		case result.Kind() == reflect.String && result.Len() > maxBytes, result.Kind() == reflect.Slice && result.Len() > maxSteps:
			panic(errTooLarge)
		case changesDict:
			budget := maxSteps
			if !isWithinBudget(result.Interface(), 0, &budget) {
				panic(errors.New("the dict is cyclic or too large"))
			}
		}
		return results
	}).Interface()
}

// estimateResultSize estimates the result size of the functions whose output can be much larger than args.
func estimateResultSize(name string, args []reflect.Value) float64 {
	number := func(v reflect.Value) float64 { return math.Abs(float64(v.Int())) }
	switch name {
	case "until", "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes":
		return number(args[0])
	case "untilStep":
		return math.Abs(float64(args[1].Int())-float64(args[0].Int())) / max(number(args[2]), 1)
	case "seq":
		if bounds := args[0]; bounds.Len() == 1 {
			return number(bounds.Index(0))
		} else if bounds.Len() > 1 {
			return math.Abs(float64(bounds.Index(bounds.Len()-1).Int()) - float64(bounds.Index(0).Int()))
		}
	case "repeat":
		return number(args[0]) * float64(args[1].Len())
	case "indent", "nindent":
		return number(args[0]) * float64(1+strings.Count(args[1].String(), "\n"))
	case "replace":
		return float64(strings.Count(args[2].String(), args[0].String())) * float64(args[1].Len())
	}
	return 0
}

func isWithinBudget(value any, depth int, budget *int) bool {
	const maxDepth = 1000
	if *budget--; *budget < 0 || depth > maxDepth {
		return false
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Slice:
		for _, item := range v.Seq2() {
			if !isWithinBudget(item.Interface(), depth+1, budget) {
				return false
			}
		}
	}
	return true
}
