package gitdir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// IndexEntry is one tracked path.
type IndexEntry struct {
	// Name ends in a slash for a sparse directory entry.
	Name string
	Mode filemode.FileMode
	ID   plumbing.Hash
	// SkipWorktree marks a path that Git does not look for on the disk.
	SkipWorktree bool
	// AssumeUnchanged marks a path whose edits and deletion Git does not stage.
	AssumeUnchanged bool

	// stat is zero if it cannot be trusted to identify the file on disk.
	stat fileStat
}

// fileStat is the file metadata in an index entry, truncated to 32 bits per field.
type fileStat struct {
	changed, modified timestamp
	inode, size       uint32
}

type timestamp struct{ seconds, nanoseconds uint32 }

// MatchesStat reports whether info matches the metadata that Git recorded when it hashed the file.
func (e *IndexEntry) MatchesStat(info fs.FileInfo) bool {
	s := fileStat{modified: getModTime(info), size: uint32(info.Size())}
	var known bool
	if s.changed, s.inode, known = getChangeTimeAndInode(info); !known {
		s.changed, s.inode = e.stat.changed, e.stat.inode
	}
	// Git sets the size of a racily clean entry to zero.
	return s == e.stat && s.size != 0
}

func getModTime(info fs.FileInfo) timestamp {
	return timestamp{uint32(info.ModTime().Unix()), uint32(info.ModTime().Nanosecond())}
}

func (t timestamp) before(other timestamp) bool {
	return cmp.Or(cmp.Compare(t.seconds, other.seconds), cmp.Compare(t.nanoseconds, other.nanoseconds)) < 0
}

var errCorruptIndex = errors.New("the Git index is corrupt, or of an unknown kind: rebuild it with `git read-tree HEAD`")

// ReadIndex returns the tracked paths, sorted, each once. It reads versions 2 to 4, split and sparse.
func (r *Repository) ReadIndex() ([]IndexEntry, error) {
	name := filepath.Join(r.dir, "index")
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, stripHostPath(err)
	}
	entries, link, err := readIndex(name)
	if err == nil && link != "" {
		entries, err = r.mergeSplitIndex(entries, link)
	}
	if err != nil {
		return nil, err
	}
	indexModTime := getModTime(info)
	for i := range entries {
		// A file that is not older than the index may have changed again within the timestamp resolution.
		if !entries[i].stat.modified.before(indexModTime) {
			entries[i].stat = fileStat{}
		}
	}
	return slices.CompactFunc(entries, func(a, b IndexEntry) bool { return a.Name == b.Name }), nil
}

// readIndex parses the index file name. link is the body of the "link" extension of a split index.
func readIndex(name string) (entries []IndexEntry, link string, err error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, "", stripHostPath(err)
	}
	c := &cursor{rest: string(content)}
	magic, version, count := c.readBytes(4), c.readUint(4), c.readUint(4)
	const minEntrySize = 62
	if magic != "DIRC" || version < 2 || version > 4 || count > uint64(len(content)/minEntrySize) {
		return nil, "", errCorruptIndex
	}
	entries = make([]IndexEntry, count)
	previous := ""
	for i := range entries {
		entries[i] = c.readEntry(version, previous)
		previous = entries[i].Name
	}
	for len(c.rest) > int(idLength) {
		signature := c.readBytes(4)
		body := c.readBytes(int(c.readUint(4)))
		if optional := signature[0] >= 'A' && signature[0] <= 'Z'; signature == "link" {
			link = body
		} else if !optional && signature != "sdir" {
			return nil, "", errCorruptIndex
		}
	}
	if len(c.rest) != int(idLength) {
		return nil, "", errCorruptIndex
	}
	return entries, link, nil
}

// mergeSplitIndex applies the entries of a split index to the shared index that its link names.
func (r *Repository) mergeSplitIndex(splitEntries []IndexEntry, link string) ([]IndexEntry, error) {
	c := &cursor{rest: link}
	var id plumbing.Hash
	if copy(id[:], c.readBytes(len(id))); id.IsZero() {
		return splitEntries, nil
	}
	shared, _, err := readIndex(filepath.Join(r.dir, "sharedindex."+id.String()))
	if err != nil {
		return nil, err
	}
	deleted, replaced := c.readBitmap(len(shared)), c.readBitmap(len(shared))
	var entries []IndexEntry
	for i, entry := range shared {
		if replaced[i] {
			if len(splitEntries) == 0 {
				return nil, errCorruptIndex
			}
			splitEntries[0].Name = entry.Name
			entry, splitEntries = splitEntries[0], splitEntries[1:]
		}
		if !deleted[i] {
			entries = append(entries, entry)
		}
	}
	entries = slices.Concat(splitEntries, entries)
	slices.SortStableFunc(entries, func(a, b IndexEntry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// cursor reads big-endian data. A read past the end consumes the input and returns zero.
type cursor struct{ rest string }

func (c *cursor) readBytes(n int) string {
	if n < 0 || n > len(c.rest) {
		c.rest = ""
		return ""
	}
	data := c.rest[:n]
	c.rest = c.rest[n:]
	return data
}

func (c *cursor) readUint(width int) (n uint64) {
	data := c.readBytes(width)
	for i := range len(data) {
		n = n<<8 | uint64(data[i])
	}
	return n
}

func (c *cursor) readUint32() uint32 { return uint32(c.readUint(4)) }

func (c *cursor) readEntry(version uint64, previous string) (e IndexEntry) {
	const (
		assumeValid, extended, stage = 0x8000, 0x4000, 0x3000
		skipWorktree, intentToAdd    = 0x4000, 0x2000
	)
	start := len(c.rest)
	e.stat.changed, e.stat.modified = timestamp{c.readUint32(), c.readUint32()}, timestamp{c.readUint32(), c.readUint32()}
	c.readBytes(4) // The device.
	e.stat.inode, e.Mode = c.readUint32(), filemode.FileMode(c.readUint32())
	c.readBytes(8) // The owner.
	e.stat.size = c.readUint32()
	copy(e.ID[:], c.readBytes(len(e.ID)))
	flags, extendedFlags := c.readUint(2), uint64(0)
	e.AssumeUnchanged = flags&assumeValid != 0
	if flags&extended != 0 {
		extendedFlags = c.readUint(2)
	}
	if e.SkipWorktree = extendedFlags&skipWorktree != 0; flags&stage != 0 || extendedFlags&intentToAdd != 0 {
		e.stat = fileStat{}
	}
	if version < 4 {
		e.Name = c.readBytes(strings.IndexByte(c.rest, 0))
		c.readBytes(8 - (start-len(c.rest))%8)
		return e
	}
	// Version 4 stores the number of bytes to strip from the previous name, then a suffix.
	b := c.readUint(1)
	stripLength := b & 0x7f
	for b&0x80 != 0 {
		b = c.readUint(1)
		stripLength = (stripLength+1)<<7 | b&0x7f
	}
	e.Name = previous[:len(previous)-int(min(stripLength, uint64(len(previous))))] + c.readBytes(strings.IndexByte(c.rest, 0))
	c.readBytes(1)
	return e
}

// readBitmap reads the first n bits of an EWAH bitmap: each marker word gives a run
// of equal words, and the number of literal words that follow it.
func (c *cursor) readBitmap(n int) []bool {
	c.readBytes(4)
	words := &cursor{rest: c.readBytes(8 * int(c.readUint32()))}
	c.readBytes(4)
	bits := make([]bool, 0, n)
	for words.rest != "" {
		marker := words.readUint(8)
		for run := 64 * (marker >> 1 & 0xffffffff); run > 0 && len(bits) < n; run-- {
			bits = append(bits, marker&1 != 0)
		}
		for literals := marker >> 33; literals > 0 && words.rest != ""; literals-- {
			word := words.readUint(8)
			for i := range 64 {
				bits = append(bits, word>>i&1 != 0)
			}
		}
	}
	return append(bits, make([]bool, max(n-len(bits), 0))...)
}
