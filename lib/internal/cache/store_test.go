package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func mustPut(t testing.TB, s *Store, area Area, key string, content []byte) {
	t.Helper()
	requireNoError(t, s.Put(area, key, content))
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func backdateFile(t *testing.T, name string, by time.Duration) {
	t.Helper()
	requireNoError(t, os.Chtimes(name, time.Time{}, time.Now().Add(-by)))
}

func listKeys(t *testing.T, s *Store) (keys []string) {
	t.Helper()
	entries, err := s.List()
	requireNoError(t, err)
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	return keys
}

func TestCacheDirectoryIsRelocatable(t *testing.T) {
	dir := t.TempDir()
	s := Open(dir + "/a")
	if s.HasEntries(Renders) {
		t.Error("an empty store has renders")
	}
	sizes := []int{0, 1, inlineThreshold - 1, inlineThreshold, 2 << 20}
	for _, size := range sizes {
		requireNoError(t, s.PutLabelled(Renders, fmt.Sprint(size), "a label", bytes.Repeat([]byte("x"), size)))
	}
	s.Close()
	requireNoError(t, os.Rename(dir+"/a", dir+"/b"))
	s = Open(dir + "/b")
	for _, size := range sizes {
		if actual, ok := s.Get(Renders, fmt.Sprint(size)); !ok || !bytes.Equal(actual, bytes.Repeat([]byte("x"), size)) {
			t.Errorf("size %d: actual %d bytes, %t", size, len(actual), ok)
		}
	}
	if _, ok := s.Get(Git, "1"); ok || s.HasEntries(Git) || !s.HasEntries(Renders) {
		t.Error("the areas are not apart")
	}
}

func TestCorruptEntryIsCacheMiss(t *testing.T) {
	s := Open(t.TempDir())
	requireNoError(t, s.PutLabelled(Renders, "aa", "label", []byte("some content")))
	name := s.directories[Renders] + "aa"
	valid, err := os.ReadFile(name)
	requireNoError(t, err)
	corrupt := [][]byte{append(slices.Clone(valid), 0), make([]byte, len(valid))}
	for i := range valid {
		flipped := slices.Clone(valid)
		flipped[i] ^= 4
		corrupt = append(corrupt, flipped, valid[:i])
	}
	for _, content := range corrupt {
		requireNoError(t, os.WriteFile(name, content, 0o600))
		if actual, ok := s.Get(Renders, "aa"); ok {
			t.Errorf("%q gave %q", content, actual)
		}
	}
	requireNoError(t, os.WriteFile(s.directories[Renders]+"bb", valid, 0o600))
	if _, ok := s.Get(Renders, "bb"); ok {
		t.Error("an entry was served under another key")
	}
}

func TestUnusableDirectory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	requireNoError(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	for _, s := range []*Store{Open(file), Open("")} {
		err := s.Put(Renders, "aa", nil)
		if _, ok := s.Get(Renders, "aa"); err == nil || ok || s.HasEntries(Renders) {
			t.Errorf("%q: Put gave %v, and Get %t", s.Dir(), err, ok)
		}
		s.Close()
	}
	if Open(t.TempDir()).Put(Renders, "../aa", nil) == nil {
		t.Error("a path was taken for a key")
	}
}

func TestSizeLimitAppliesAcrossRuns(t *testing.T) {
	dir := t.TempDir()
	var s *Store
	for run := range 40 {
		s = Open(dir)
		s.limit = 32_000
		key := fmt.Sprintf("%02d", run)
		mustPut(t, s, Renders, key, make([]byte, 1000))
		backdateFile(t, s.directories[Renders]+key, time.Duration(100-run)*time.Hour)
		s.Get(Renders, "00")
		s.Close()
		if n := len(listKeys(t, s)); n > 31 {
			t.Fatalf("run %d left %d entries", run, n)
		}
	}
	if actual := listKeys(t, s); actual[0] != "00" || actual[1] == "01" || actual[len(actual)-1] != "39" || len(actual) < 23 {
		t.Errorf("expected the entry in use and the newest ones, actual %v", actual)
	}
}

func TestListSkipsUnrelatedFiles(t *testing.T) {
	s := Open(t.TempDir())
	mustPut(t, s, Charts, "aa", []byte("ours"))
	directory := s.directories[Charts]
	ownFile, err := os.ReadFile(directory + "aa")
	requireNoError(t, err)
	for name, content := range map[string][]byte{"notes": ownFile, "bb": []byte("not an entry at all"), "cc.staging-1": ownFile, "dd.staging-1": nil} {
		requireNoError(t, os.WriteFile(directory+name, content, 0o600))
	}
	requireNoError(t, os.Symlink("aa", directory+"ee"))
	backdateFile(t, directory+"dd.staging-1", 2*abandonedAge)
	if actual := listKeys(t, s); !slices.Equal(actual, []string{"aa", "dd"}) {
		t.Errorf("listed %v", actual)
	}
	entries, err := s.List()
	requireNoError(t, err)
	if stale := SelectStale(entries, time.Time{}, 1<<20); len(stale) != 1 || !stale[0].Abandoned {
		t.Errorf("stale: %v", stale)
	}
}

func TestWritesAreAtomic(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			s := Open(dir)
			for range 20 {
				err := s.Put(Renders, "aa", bytes.Repeat([]byte{byte(writer)}, 50_000))
				if actual, ok := s.Get(Renders, "aa"); err != nil || !ok || bytes.Count(actual, actual[:1]) != 50_000 {
					t.Errorf("Put gave %v, and Get %d bytes, %t", err, len(actual), ok)
				}
			}
		})
	}
	writers.Wait()
}

func BenchmarkEntries(b *testing.B) {
	for _, size := range []int{2 << 10, 2 << 20} {
		s, content := Open(b.TempDir()), make([]byte, size)
		b.Run(fmt.Sprint("put-", size), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				mustPut(b, s, Renders, fmt.Sprintf("%064x", i), content)
			}
		})
		mustPut(b, s, Renders, "aa", content)
		b.Run(fmt.Sprint("get-", size), func(b *testing.B) {
			for b.Loop() {
				s.Get(Renders, "aa")
			}
		})
	}
}
