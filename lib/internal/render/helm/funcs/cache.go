package funcs

import (
	"text/template"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// maxCacheBytes limits the size of a Cache.
const maxCacheBytes = 16 << 20

// Cache memoizes toYaml across renders. It is safe for concurrent use.
type Cache struct {
	serialized memo.Budgeted[string, string]
}

// NewCache returns an empty Cache.
func NewCache() *Cache {
	return &Cache{serialized: memo.Budgeted[string, string]{Budget: maxCacheBytes}}
}

func (c *Cache) functions() template.FuncMap {
	return template.FuncMap{
		"deepCopy":     deepCopy,
		"mustDeepCopy": deepCopy,
		"toYaml":       c.toYAML,
	}
}
