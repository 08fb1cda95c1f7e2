package worker

import (
	"slices"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

func TestQueuePrefersLargestJobOfIdleChart(t *testing.T) {
	q := newQueue()
	var order []string
	add := func(name, bundle string, bytes, alongside int) {
		q.add(input.JobSize{Bytes: bytes, Bundle: bundle}, func() {
			order = append(order, name)
			for range alongside {
				q.runNext()
			}
		})
	}
	add("small", "", 1, 0)
	add("large-1", "large", 9, 3)
	add("large-2", "large", 9, 0)
	add("medium", "medium", 5, 0)
	q.runNext()
	if expected := []string{"large-1", "medium", "small", "large-2"}; !slices.Equal(order, expected) {
		t.Errorf("actual %v, expected %v", order, expected)
	}
}
