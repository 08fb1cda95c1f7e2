package pipeline

import (
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote"
)

// resolutionSink writes the fetcher's resolutions before the first record that
// it is given. Discovery has then ended, so every source has been resolved.
type resolutionSink struct {
	sink    fleet.Sink
	fetcher *remote.Fetcher
	written bool
}

func (s *resolutionSink) Write(record fleet.Record) error {
	if !s.written {
		s.written = true
		for _, resolution := range s.fetcher.ListResolutions() {
			if err := s.sink.Write(&resolution); err != nil {
				return err
			}
		}
	}
	return s.sink.Write(record)
}
