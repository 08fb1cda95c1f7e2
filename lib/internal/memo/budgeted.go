package memo

import "sync/atomic"

// Budgeted is a [Map] that is cleared whenever the total cost of its results exceeds Budget.
type Budgeted[K comparable, V any] struct {
	// Budget is in the unit of the costs, usually bytes.
	Budget int64

	results   Map[K, V]
	totalCost atomic.Int64
}

// Do is [Map.Do] with a compute function that also returns the cost of its result.
func (b *Budgeted[K, V]) Do(key K, compute func() (value V, cost int, err error)) (V, error) {
	return b.results.Do(key, func() (V, error) {
		value, cost, err := compute()
		if b.totalCost.Add(int64(cost)) > b.Budget {
			b.totalCost.Store(0)
			b.results.Clear()
		}
		return value, err
	})
}
