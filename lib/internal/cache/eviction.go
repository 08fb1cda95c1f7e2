package cache

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"time"
)

const (
	// maxAreaBytes is the size past which an area's least recently used entries are removed.
	maxAreaBytes = 2 << 30
	// maxSizeLogRecords is the number of records in a size log at which the area is measured
	// again, which corrects for killed processes and manual deletions.
	maxSizeLogRecords = 256
)

// recordWrittenBytes appends the bytes written to area to its size log, and evicts entries if the
// log's sum exceeds the limit. The log avoids listing the directory on most runs.
func (s *Store) recordWrittenBytes(area Area) {
	written := s.written[area].Swap(0)
	if written == 0 {
		return
	}
	name := filepath.Join(s.dir, layoutVersion, area.String()+".ledger")
	if file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(binary.AppendUvarint(nil, uint64(written)))
		_ = file.Close()
	}
	if sizeLog, err := os.ReadFile(name); err == nil && s.isWithinLimit(sizeLog) {
		return
	}
	_ = os.WriteFile(name, binary.AppendUvarint(nil, uint64(s.evictEntries(area))), 0o600)
}

func (s *Store) isWithinLimit(sizeLog []byte) bool {
	remaining := uint64(s.limit)
	for count := 1; len(sizeLog) > 0; count++ {
		size, n := binary.Uvarint(sizeLog)
		if n <= 0 || size > remaining || count >= maxSizeLogRecords {
			return false
		}
		remaining, sizeLog = remaining-size, sizeLog[n:]
	}
	return true
}

// evictEntries removes the least recently used entries until area is within three
// quarters of its limit, and returns the remaining size.
func (s *Store) evictEntries(area Area) (size int64) {
	entries, _ := s.listArea(area)
	for _, entry := range entries {
		size += entry.Size
	}
	for _, entry := range SelectStale(entries, time.Time{}, s.limit/4*3) {
		if s.Remove(entry) == nil {
			size -= entry.Size
		}
	}
	return size
}
