//go:build cluster

package cluster

import (
	"cmp"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const mutationsPerTemplate = 16

// mutation changes one field of a manifest.
type mutation struct {
	name    string
	changes edits
}

// selectMutations returns a sample of the mutations of manifest that depends only on DRYDOCK_SEED and the template.
func selectMutations(t *testing.T, template string, manifest object) []mutation {
	t.Helper()
	// drydock also renders what Argo CD's own kinds deploy, so their errors are not only the API server's.
	if strings.HasPrefix(manifest.getString("apiVersion"), "argoproj.io/") {
		return nil
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("DRYDOCK_SEED"), "1"), 10, 64)
	requireNoError(t, err)
	mutations := listMutations("", map[string]any(manifest))
	random := rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(template)))))
	random.Shuffle(len(mutations), func(i, j int) { mutations[i], mutations[j] = mutations[j], mutations[i] })
	return mutations[:min(len(mutations), mutationsPerTemplate)]
}

// listMutations returns every mutation of the field at fieldPath and of its descendants, except those of the URL of the request.
func listMutations(fieldPath string, value any) (mutations []mutation) {
	if slices.Contains([]string{"apiVersion", "kind", "metadata/name", "metadata/namespace"}, fieldPath) {
		return nil
	}
	var replacements edits
	switch value := value.(type) {
	case map[string]any:
		for _, key := range listSortedKeys(value) {
			mutations = append(mutations, listMutations(path.Join(fieldPath, strings.ReplaceAll(key, "/", "~1")), value[key])...)
		}
		replacements = edits{"empty": map[string]any{}}
	case []any:
		for index, item := range value {
			mutations = append(mutations, listMutations(path.Join(fieldPath, strconv.Itoa(index)), item)...)
		}
		replacements = edits{"empty": []any{}, "duplicated": slices.Concat(value, value)}
	case string:
		replacements = edits{"empty": "", "punctuation": "Not valid!", "long": value + "$64_BYTES", "number": 7}
	case float64:
		replacements = edits{"negative": -1, "zero": 0, "large": 70000, "string": "7"}
	case bool:
		replacements = edits{"negated": !value, "string": "true"}
	}
	if fieldPath == "" || fieldPath == "metadata" {
		return mutations
	}
	replacements["deleted"] = nil
	for _, name := range listSortedKeys(replacements) {
		mutations = append(mutations, mutation{strings.ReplaceAll(fieldPath, "/", ".") + "=" + name, edits{fieldPath: replacements[name]}})
	}
	return mutations
}
