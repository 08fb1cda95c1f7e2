package gitdir

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
)

// MaxObjectBytes limits the size of an object that will be read.
const MaxObjectBytes = 256 << 20

var (
	// ErrObjectMissing reports an object that the repository is missing.
	ErrObjectMissing = errors.New("is missing from the clone, which may be shallow, partial or corrupt")
	// ErrTooLarge reports content past [MaxObjectBytes].
	ErrTooLarge = errors.New("is larger than the limit of 256 MiB")

	errCorrupt = errors.New("is corrupt")
)

// Objects reads loose and packed objects, those of alternates too.
type Objects struct {
	// dirs returns the object directory and its alternates.
	dirs      func() []string
	inflaters sync.Pool
	bases     baseCache

	packsMu sync.Mutex
	packs   []*pack
}

type object struct {
	kind    plumbing.ObjectType
	content []byte
}

func newObjects(dir string) *Objects {
	return &Objects{dirs: sync.OnceValue(func() []string {
		const maxAlternates = 64
		dirs := []string{dir}
		for i := 0; i < min(len(dirs), maxAlternates); i++ {
			content, _ := os.ReadFile(filepath.Join(dirs[i], "info", "alternates"))
			for line := range strings.Lines(string(content)) {
				if other := resolvePath(dirs[i], strings.TrimSpace(line)); line[0] != '#' && !slices.Contains(dirs, other) {
					dirs = append(dirs, other)
				}
			}
		}
		return dirs
	})}
}

// Object returns the content of an object of the given type. Callers must not change it.
func (o *Objects) Object(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	found, err := o.readObject(id, 0)
	if err == nil && found.kind != kind {
		return nil, fmt.Errorf("the Git object %s is a %s, not a %s", id, found.kind, kind)
	}
	return found.content, err
}

// readObject reads the packed or loose object id. depth is the length of the delta chain so far.
func (o *Objects) readObject(id plumbing.Hash, depth int) (object, error) {
	found, err := o.readPacked(id, depth, false)
	if errors.Is(err, ErrObjectMissing) {
		found, err = o.readLoose(id)
	}
	if errors.Is(err, ErrObjectMissing) { // Git may have packed it just now.
		found, err = o.readPacked(id, depth, true)
	}
	if err != nil && depth == 0 {
		err = fmt.Errorf("the Git object %s %w", id, err)
	}
	return found, err
}

// readPacked returns [ErrObjectMissing] only if no pack lists id.
func (o *Objects) readPacked(id plumbing.Hash, depth int, rescan bool) (object, error) {
	packs, err := o.openPacks(rescan)
	if err != nil {
		return object{}, wrapReadError(err)
	}
	for _, p := range packs {
		offset, err := p.findOffset(id)
		if err != nil {
			return object{}, wrapReadError(err)
		}
		if offset > 0 {
			return o.readPackedObject(p, offset, depth)
		}
	}
	return object{}, ErrObjectMissing
}

func wrapReadError(err error) error {
	return fmt.Errorf("cannot be read: %w", stripHostPath(err))
}

func (o *Objects) openPacks(rescan bool) ([]*pack, error) {
	o.packsMu.Lock()
	defer o.packsMu.Unlock()
	if o.packs != nil && !rescan {
		return o.packs, nil
	}
	if o.packs == nil {
		o.packs = []*pack{}
	}
	for _, dir := range o.dirs() {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, entry := range entries {
			name, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name()), ".idx")
			if !isIndex || slices.ContainsFunc(o.packs, func(p *pack) bool { return p.name == name }) {
				continue
			}
			if p, err := openPack(name); err == nil {
				o.packs = append(o.packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return o.packs, nil
}

func (o *Objects) closePacks() error {
	o.packsMu.Lock()
	defer o.packsMu.Unlock()
	var err error
	for _, p := range o.packs {
		err = errors.Join(err, p.close())
	}
	o.packs = nil
	return err
}

func (o *Objects) readLoose(id plumbing.Hash) (object, error) {
	name := id.String()
	for _, dir := range o.dirs() {
		f, err := os.Open(filepath.Join(dir, name[:2], name[2:]))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return object{}, wrapReadError(err)
		}
		defer f.Close() //nolint:gocritic // The loop ends here.
		in := o.getInflater(f)
		defer o.inflaters.Put(in)
		return in.readLooseObject()
	}
	return object{}, ErrObjectMissing
}

// findByPrefix returns the objects whose hexadecimal id starts with prefix, of two digits or more.
func (o *Objects) findByPrefix(prefix string) ([]plumbing.Hash, error) {
	var ids []plumbing.Hash
	for _, dir := range o.dirs() {
		entries, _ := os.ReadDir(filepath.Join(dir, prefix[:2]))
		for _, entry := range entries {
			ids = append(ids, plumbing.NewHash(prefix[:2]+entry.Name()))
		}
	}
	packs, err := o.openPacks(false)
	for _, p := range packs {
		bucket, bucketErr := p.readBucket(plumbing.NewHash(prefix[:2])[0])
		ids, err = append(ids, bucket...), errors.Join(err, bucketErr)
	}
	return slices.DeleteFunc(ids, func(id plumbing.Hash) bool { return !strings.HasPrefix(id.String(), prefix) }), stripHostPath(err)
}

// inflater is a reusable zlib reader, which is costly to make.
type inflater struct {
	*bufio.Reader
	zlib io.Reader
}

func (o *Objects) getInflater(r io.Reader) *inflater {
	in, ok := o.inflaters.Get().(*inflater)
	if !ok {
		return &inflater{Reader: bufio.NewReader(r)}
	}
	in.Reset(r)
	return in
}

func (in *inflater) resetZlib() error {
	if used, ok := in.zlib.(zlib.Resetter); ok {
		return used.Reset(in.Reader, nil)
	}
	reader, err := zlib.NewReader(in.Reader)
	if err == nil {
		in.zlib = reader
	}
	return err
}

// readContent inflates size bytes and reads to the end of the stream, which verifies the checksum.
func (in *inflater) readContent(size uint64) ([]byte, error) {
	if size > MaxObjectBytes {
		return nil, ErrTooLarge
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(in.zlib, content[:size]); err != nil {
		return nil, errCorrupt
	}
	if n, err := in.zlib.Read(content[size:]); n > 0 || err != io.EOF {
		return nil, errCorrupt
	}
	return content[:size:size], nil
}

func (in *inflater) readLooseObject() (object, error) {
	if in.resetZlib() != nil {
		return object{}, errCorrupt
	}
	var header [32]byte
	for n := range header {
		if _, err := io.ReadFull(in.zlib, header[n:n+1]); err != nil {
			break
		}
		if header[n] != 0 {
			continue
		}
		word, digits, _ := bytes.Cut(header[:n], []byte(" "))
		kind, kindErr := plumbing.ParseObjectType(string(word))
		size, sizeErr := strconv.ParseUint(string(digits), 10, 64)
		if kindErr != nil || sizeErr != nil {
			break
		}
		content, err := in.readContent(size)
		return object{kind, content}, err
	}
	return object{}, errCorrupt
}
