package cache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// Entry describes one file of the store.
type Entry struct {
	Area Area   `json:"area"`
	Key  string `json:"key"`
	// Label identifies the cached source. It is empty for a render.
	Label string `json:"label,omitzero"`
	Size  int64  `json:"size"`
	// LastUsed is when the entry was last written or, to the hour, read.
	LastUsed time.Time `json:"used"`
	// Abandoned is true for a temporary file left by a killed process.
	Abandoned bool `json:"abandoned,omitzero"`

	file string
}

// abandonedAge is the age at which a temporary file is assumed to have no writer.
const abandonedAge = time.Hour

// List returns the entries, sorted by area and key. Only files whose directory, name and header
// match the entry format are listed, so other files are never removed.
func (s *Store) List() ([]Entry, error) {
	var all []Entry
	for area := range areaCount {
		entries, err := s.listArea(area)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

func (s *Store) listArea(area Area) ([]Entry, error) {
	files, err := os.ReadDir(s.directories[area])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	head := make([]byte, labelOffset+maxLabelBytes)
	for _, file := range files {
		key, _, temporary := strings.Cut(file.Name(), temporaryInfix)
		if !isKey(key) || !file.Type().IsRegular() {
			continue
		}
		info, err := file.Info()
		if err != nil || temporary && time.Since(info.ModTime()) < abandonedAge {
			continue
		}
		label, ok := parseLabel(readHead(s.directories[area]+file.Name(), head))
		if ok || temporary && info.Size() == 0 {
			entries = append(entries, Entry{area, key, string(label), info.Size(), info.ModTime(), temporary, file.Name()})
		}
	}
	return entries, nil
}

// readHead returns as much of the start of a file as can be read into buffer.
func readHead(name string, buffer []byte) []byte {
	file, err := os.OpenFile(name, os.O_RDONLY|nonBlockingFlag, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	n, _ := io.ReadFull(file, buffer)
	return buffer[:n]
}

// SelectStale returns the entries that are abandoned, that were last used earlier than before, or
// that exceed maxSize bytes when counted from the most recently used.
func SelectStale(entries []Entry, before time.Time, maxSize int64) []Entry {
	newestFirst := slices.Clone(entries)
	slices.SortStableFunc(newestFirst, func(a, b Entry) int { return b.LastUsed.Compare(a.LastUsed) })
	return slices.DeleteFunc(newestFirst, func(entry Entry) (kept bool) {
		if entry.Abandoned || entry.LastUsed.Before(before) {
			return false
		}
		maxSize -= entry.Size
		return maxSize >= 0
	})
}

// Remove deletes an entry that List returned. A missing file is not an error.
func (s *Store) Remove(entry Entry) error {
	if entry.file == "" {
		return errors.New("the entry was not listed by the store")
	}
	if err := os.Remove(s.directories[entry.Area] + entry.file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
