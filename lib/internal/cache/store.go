// Package cache stores renders and fetched sources on disk between runs.
//
// Each entry is written to a temporary file and renamed, so processes can share a directory without locks and be killed at any
// time. Files are not synced: a checksum turns a corrupt entry into a miss. The directory is relocatable.
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"
)

// Area is a kind of entry, with its own keys, directory and size limit.
type Area uint8

// The areas.
const (
	Renders Area = iota
	Git
	Charts
	Artifacts
	Downloads
	// Resolutions contains the ID that each branch, tag, range or URL last resolved to.
	Resolutions
	// Summaries describe the renders of one repository each.
	Summaries
	areaCount
)

// String returns the name of the area's directory.
func (a Area) String() string {
	return [...]string{"renders", "git", "charts", "artifacts", "downloads", "resolutions", "summaries"}[a]
}

// MarshalText returns the name of the area.
func (a Area) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

const (
	// layoutVersion is the directory, below the cache's, that contains this version's areas.
	layoutVersion = "v1"
	// temporaryInfix follows the key in the name of a temporary file.
	temporaryInfix = ".staging-"
	// touchInterval is the resolution of an entry's last-use time.
	touchInterval = time.Hour
)

// Store is one cache directory. It is safe for concurrent use.
type Store struct {
	dir         string
	directories [areaCount]string
	// limit limits the bytes in each area.
	limit int64
	// written counts the bytes not yet recorded in each area's size log.
	written [areaCount]atomic.Int64
}

// Open returns the store in dir, or in the user's cache directory if dir is empty. It
// does no I/O. If the directory is unusable, every Get misses.
func Open(dir string) *Store {
	if dir == "" {
		parent, err := os.UserCacheDir()
		if err != nil {
			return &Store{}
		}
		dir = filepath.Join(parent, "drydock")
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	s := &Store{dir: dir, limit: maxAreaBytes}
	for area := range areaCount {
		s.directories[area] = filepath.Join(dir, layoutVersion, area.String()) + string(filepath.Separator)
	}
	return s
}

// Dir returns the absolute path of the directory, or "" if the user has no cache directory.
func (s *Store) Dir() string { return s.dir }

// Get returns the content of an entry. One that is corrupt is a miss.
func (s *Store) Get(area Area, key string) ([]byte, bool) {
	if s.dir == "" || !isKey(key) {
		return nil, false
	}
	name := s.directories[area] + key
	file, err := os.OpenFile(name, os.O_RDONLY|nonBlockingFlag, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	content, ok := readEntry(file, info.Size(), key)
	if now := time.Now(); ok && now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(name, now, now) // A read-only cache is still usable.
	}
	return content, ok
}

// Delete deletes the entry for key, ignoring errors.
func (s *Store) Delete(area Area, key string) {
	if s.dir != "" && isKey(key) {
		_ = os.Remove(s.directories[area] + key)
	}
}

// Put stores content under a key, which is a digest in lower-case hexadecimal.
func (s *Store) Put(area Area, key string, content []byte) error {
	return s.PutLabelled(area, key, "", content)
}

// PutLabelled is Put with a human-readable label.
func (s *Store) PutLabelled(area Area, key, label string, content []byte) error {
	if s.dir == "" {
		return errors.New("there is no cache directory: set HOME or --cache-dir")
	}
	if !isKey(key) {
		return fmt.Errorf("cache key %q is not hexadecimal", key)
	}
	name := s.directories[area] + key
	temporary := name + temporaryInfix + strconv.FormatUint(rand.Uint64(), 16)
	const create = os.O_WRONLY | os.O_CREATE | os.O_EXCL | nonBlockingFlag
	file, err := os.OpenFile(temporary, create, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(s.directories[area], 0o700); err == nil {
			file, err = os.OpenFile(temporary, create, 0o600)
		}
	}
	if err != nil {
		return err
	}
	size, err := writeEntry(file, key, label, content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	if s.written[area].Add(size) > s.limit/16 {
		s.recordWrittenBytes(area) // Not left to Close, which a killed process never reaches.
	}
	return nil
}

// HasEntries reports whether area contains any file, so that a run with a cold cache can skip lookups.
func (s *Store) HasEntries(area Area) bool {
	if s.dir == "" {
		return false
	}
	directory, err := os.Open(s.directories[area])
	if err != nil {
		return false
	}
	defer func() { _ = directory.Close() }()
	names, _ := directory.Readdirnames(1)
	return len(names) > 0
}

// Close evicts entries from the areas that were written to and exceed their size limit.
func (s *Store) Close() {
	for area := range areaCount {
		s.recordWrittenBytes(area)
	}
}

func isKey(name string) bool {
	for _, c := range []byte(name) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return name != ""
}
