// Package memo computes each of a set of values once.
package memo

import "sync"

// Map memoizes one result per key. The zero Map is ready to use, and is safe for concurrent use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

// Do returns the result for key. The first caller runs compute while the others
// wait, so compute must not call Do with the same key.
func (m *Map[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	result, ok := m.results[key]
	if !ok {
		if m.results == nil {
			m.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(compute)
		m.results[key] = result
	}
	m.mu.Unlock()
	return result()
}

// Clear removes every result.
func (m *Map[K, V]) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.results = nil
}
