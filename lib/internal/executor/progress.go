package executor

import (
	"sync"
)

// progress counts renders for [Options.Progress].
type progress struct {
	report      func(done, total int)
	mu          sync.Mutex
	done, total int
}

func (p *progress) add(done, total int) {
	if p.report == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = p.done+done, p.total+total
	p.report(p.done, p.total)
}
