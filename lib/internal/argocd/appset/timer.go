package appset

import (
	"sync"
	"time"
)

// pausableTimer calls a function after a timeout that excludes the time spent paused.
type pausableTimer struct {
	mu        sync.Mutex
	timer     *time.Timer
	remaining time.Duration
	resumedAt time.Time
}

func startPausableTimer(limit time.Duration, onTimeout func()) *pausableTimer {
	return &pausableTimer{timer: time.AfterFunc(limit, onTimeout), remaining: limit, resumedAt: time.Now()}
}

func (s *pausableTimer) pause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	s.remaining -= time.Since(s.resumedAt)
}

func (s *pausableTimer) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resumedAt = time.Now()
	s.timer.Reset(s.remaining)
}
