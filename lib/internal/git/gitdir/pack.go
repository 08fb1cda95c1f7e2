package gitdir

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// The layout of a version 2 pack index: a header, 256 running counts by first
// byte, then tables of ids, checksums, offsets and large offsets.
const (
	packIndexHeader = "\xfftOc\x00\x00\x00\x02"
	idTableOffset   = int64(len(packIndexHeader) + 256*4)
	idLength        = int64(len(plumbing.ZeroHash))
)

// pack is a pack file and its index, both read on demand.
type pack struct {
	name        string
	index, data *os.File
	// fanout contains the index of the first ID for each leading byte, followed by the object count.
	fanout  [257]int64
	buckets [256]atomic.Pointer[[]plumbing.Hash]
}

func openPack(name string) (*pack, error) {
	index, err := os.Open(name + ".idx")
	if err != nil {
		return nil, err
	}
	data, err := os.Open(name + ".pack")
	if err != nil {
		return nil, errors.Join(err, index.Close())
	}
	p := &pack{name: name, index: index, data: data}
	if !p.readFanout() {
		return nil, errors.Join(errors.New("a pack index is corrupt or obsolete: run `git repack -ad`"), p.close())
	}
	return p, nil
}

func (p *pack) readFanout() bool {
	var header [idTableOffset]byte
	_, err := p.index.ReadAt(header[:], 0)
	counts, known := bytes.CutPrefix(header[:], []byte(packIndexHeader))
	for i := range p.buckets {
		p.fanout[i+1] = int64(binary.BigEndian.Uint32(counts[4*i:]))
	}
	info, statErr := p.index.Stat()
	return err == nil && statErr == nil && known && slices.IsSorted(p.fanout[:]) && p.fanout[256]*idLength < info.Size()
}

func (p *pack) close() error {
	return errors.Join(p.index.Close(), p.data.Close())
}

// readBucket returns the sorted ids that start with one byte.
func (p *pack) readBucket(first byte) ([]plumbing.Hash, error) {
	if ids := p.buckets[first].Load(); ids != nil {
		return *ids, nil
	}
	ids := make([]plumbing.Hash, p.fanout[int(first)+1]-p.fanout[first])
	raw := make([]byte, int64(len(ids))*idLength)
	if _, err := p.index.ReadAt(raw, idTableOffset+p.fanout[first]*idLength); err != nil {
		return nil, err
	}
	for i := range ids {
		raw = raw[copy(ids[i][:], raw):]
	}
	p.buckets[first].Store(&ids)
	return ids, nil
}

// findOffset returns the offset of id, or 0 if it is not in the pack.
func (p *pack) findOffset(id plumbing.Hash) (int64, error) {
	ids, err := p.readBucket(id[0])
	i, found := slices.BinarySearchFunc(ids, id, func(a, b plumbing.Hash) int { return bytes.Compare(a[:], b[:]) })
	if !found {
		return 0, err
	}
	total := p.fanout[256]
	offsets := idTableOffset + total*(idLength+4)
	var raw [8]byte
	_, err = p.index.ReadAt(raw[:4], offsets+4*(p.fanout[id[0]]+int64(i)))
	offset := int64(binary.BigEndian.Uint32(raw[:]))
	const large = 1 << 31
	if err != nil || offset < large {
		return offset, err
	}
	_, err = p.index.ReadAt(raw[:], offsets+4*total+8*(offset-large))
	return int64(binary.BigEndian.Uint64(raw[:])), err
}

// readPackedObject reads the object at offset, applying its deltas.
func (o *Objects) readPackedObject(p *pack, offset int64, depth int) (object, error) {
	const maxDeltas = 4096
	if offset <= 0 || depth > maxDeltas {
		return object{}, errCorrupt
	}
	if cached, ok := o.bases.get(packOffset{p, offset}); ok {
		return cached, nil
	}
	in := o.getInflater(io.NewSectionReader(p.data, offset, math.MaxInt64-offset))
	entry, err := in.readPackEntry()
	o.inflaters.Put(in)
	if err != nil {
		return object{}, err
	}
	if entry.kind.IsDelta() {
		var base object
		if entry.kind == plumbing.OFSDeltaObject {
			base, err = o.readPackedObject(p, offset-entry.baseDistance, depth+1)
		} else {
			base, err = o.readObject(entry.baseID, depth+1)
		}
		// A stored pack contains its delta bases. ErrObjectMissing would make every level of the chain retry.
		if errors.Is(err, ErrObjectMissing) {
			err = errCorrupt
		}
		if err != nil {
			return object{}, err
		}
		_, n := binary.Uvarint(entry.content) // A delta starts with the sizes of its base and its result.
		if size, _ := binary.Uvarint(entry.content[max(n, 0):]); size > MaxObjectBytes {
			return object{}, ErrTooLarge
		}
		entry.kind = base.kind
		if entry.content, err = packfile.PatchDelta(base.content, entry.content); err != nil {
			return object{}, errCorrupt
		}
	}
	if depth > 0 {
		o.bases.put(packOffset{p, offset}, entry.object)
	}
	return entry.object, nil
}

// packEntry is an object or a delta, as a pack contains it.
type packEntry struct {
	object
	baseDistance int64
	baseID       plumbing.Hash
}

func (in *inflater) readPackEntry() (entry packEntry, err error) {
	first, err := in.ReadByte()
	var high uint64
	if err == nil && first&0x80 != 0 {
		high, err = binary.ReadUvarint(in.Reader)
	}
	entry.kind = plumbing.ObjectType(first >> 4 & 7)
	if err == nil && entry.kind == plumbing.OFSDeltaObject {
		entry.baseDistance, err = gitbinary.ReadVariableWidthInt(in.Reader)
	}
	if err == nil && entry.kind == plumbing.REFDeltaObject {
		_, err = io.ReadFull(in.Reader, entry.baseID[:])
	}
	if err != nil || in.resetZlib() != nil {
		return entry, errCorrupt
	}
	entry.content, err = in.readContent(high<<4 | uint64(first&0x0f))
	return entry, err
}

type packOffset struct {
	pack   *pack
	offset int64
}

// baseCache caches delta bases. It is cleared when it exceeds its size limit.
type baseCache struct {
	mu      sync.Mutex
	objects map[packOffset]object
	bytes   int
}

func (c *baseCache) get(key packOffset) (object, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.objects[key]
	return found, ok
}

func (c *baseCache) put(key packOffset, base object) {
	const maxBytes = 64 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += len(base.content); c.objects == nil || c.bytes > maxBytes {
		c.objects, c.bytes = map[packOffset]object{}, len(base.content)
	}
	c.objects[key] = base
}
