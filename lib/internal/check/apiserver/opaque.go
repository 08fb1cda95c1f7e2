package apiserver

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// fakePEMBody starts the body of a key or certificate from one of Helm's replaced functions.
const fakePEMBody = "FAKEFAKEFAKE"

// opaquePaths are the normalized paths of the strings that are masked or fake, sorted.
type opaquePaths []string

// isOpaque reports whether the real value of text is unknown.
func isOpaque(text string) bool {
	return strings.Contains(text, mask.Prefix) || strings.Contains(text, fakePEMBody)
}

// prepareContent returns the JSON of m and its opaque paths. If isBuiltin is set, each
// mask in a field of bytes is base64-encoded, so that the object decodes.
func prepareContent(m manifest.Manifest, isBuiltin bool) ([]byte, opaquePaths) {
	if !bytes.Contains(m.JSON, []byte(mask.Prefix)) && !bytes.Contains(m.JSON, []byte(fakePEMBody)) {
		return m.JSON, nil
	}
	var paths opaquePaths
	var visit func(value any, path string) any
	visit = func(value any, path string) any {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				value[key] = visit(member, path+key+".")
			}
		case []any:
			for i, item := range value {
				value[i] = visit(item, path+strconv.Itoa(i)+".")
			}
		case string:
			if !isOpaque(value) {
				break
			}
			paths = append(paths, path)
			if isBuiltin && (m.Kind == "Secret" && strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "binaryData.") || strings.HasSuffix(path, ".caBundle.")) {
				return base64.StdEncoding.EncodeToString([]byte(value))
			}
		}
		return value
	}
	content, _ := json.Marshal(visit(m.Object(), "")) // It was decoded from JSON.
	slices.Sort(paths)
	return content, paths
}

// NormalizePath ends each key and index of a field path with a dot, since validators differ in their use of brackets.
func NormalizePath(fieldPath string) string {
	if fieldPath == rootField || fieldPath == "" {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(fieldPath, "[", "."), "]", "") + "."
}

// listBelow returns the paths at or below fieldPath.
func (p opaquePaths) listBelow(fieldPath string) opaquePaths {
	prefix := NormalizePath(fieldPath)
	return slices.DeleteFunc(slices.Clone(p), func(path string) bool { return !strings.HasPrefix(path, prefix) })
}

// filterErrors returns the errors that do not depend on an opaque value.
func (k *Kind) filterErrors(errs field.ErrorList, opaque opaquePaths) field.ErrorList {
	// A failed anyOf or oneOf also reports the errors of its closest alternative, at other paths.
	var alternativeParents []string
	for _, err := range errs {
		if quoted, _, found := strings.Cut(err.Detail, " must validate "); found && len(opaque.listBelow(strings.Trim(quoted, `"`))) > 0 {
			alternativeParents = append(alternativeParents, NormalizePath(strings.Trim(quoted, `"`)))
		}
	}
	return slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		path := NormalizePath(err.Field)
		switch {
		case err.Type == field.ErrorTypeInternal, strings.HasPrefix(err.Detail, "some validation rules were not checked"):
			return true
		case k.structural != nil:
			// A CEL rule may read any value below its path.
			return len(opaque.listBelow(err.Field)) > 0 || isOpaque(err.Error()) ||
				slices.ContainsFunc(alternativeParents, func(parent string) bool { return strings.HasPrefix(path, parent) })
		}
		return slices.Contains(opaque, path) || isOpaque(err.Error())
	})
}
