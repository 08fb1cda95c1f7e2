package gitpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"
)

// Pack is a set of Git objects with its index. Its methods are safe for concurrent use.
type Pack struct {
	data, index []byte
}

// maxExpansion limits the size of all objects in a pack, as a multiple of the limit on one.
const maxExpansion = 32

// indexPack builds the index of data by hashing every object, so that a server cannot substitute content.
func indexPack(data []byte, maxObjectBytes int64) (*Pack, error) {
	if err := checkSizes(data, maxObjectBytes); err != nil {
		return nil, err
	}
	var writer idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(bytes.NewReader(data)), &writer)
	if err != nil {
		return nil, wrapCorruptPack(err)
	}
	if _, err := parser.Parse(); err != nil {
		return nil, wrapCorruptPack(err)
	}
	table, err := writer.Index()
	if err != nil {
		return nil, wrapCorruptPack(err)
	}
	var encoded bytes.Buffer
	_, err = idxfile.NewEncoder(&encoded).Encode(table)
	return &Pack{data, encoded.Bytes()}, err
}

// checkSizes rejects a pack that would expand past the limits, before any object is held in memory.
func checkSizes(data []byte, maxObjectBytes int64) error {
	scanner := packfile.NewScanner(bytes.NewReader(data))
	_, count, err := scanner.Header()
	if err != nil {
		return wrapCorruptPack(err)
	}
	var total uint64
	var delta bytes.Buffer
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return wrapCorruptPack(err)
		}
		size := uint64(header.Length)
		if header.Type.IsDelta() && size <= uint64(maxObjectBytes) {
			delta.Reset()
			if _, _, err := scanner.NextObject(&delta); err != nil {
				return wrapCorruptPack(err)
			}
			// A delta starts with the sizes of its base and of its result.
			_, _ = binary.ReadUvarint(&delta)
			if size, err = binary.ReadUvarint(&delta); err != nil {
				return wrapCorruptPack(err)
			}
		}
		if total += size; size > uint64(maxObjectBytes) || total/maxExpansion > uint64(maxObjectBytes) {
			return fmt.Errorf("the repository expands past the limit of %d bytes for one file, or %d times that in all; raise --max-fetch-size if that is expected", maxObjectBytes, maxExpansion)
		}
	}
	return nil
}

func wrapCorruptPack(err error) error {
	return fmt.Errorf("the pack is corrupt or incomplete; try again (%w)", err)
}

// Encode returns the pack and its index as one cache entry.
func (p *Pack) Encode() []byte {
	return bytes.Join([][]byte{binary.AppendUvarint(nil, uint64(len(p.index))), p.index, p.data}, nil)
}

// Decode reads what Encode wrote, without copying it.
func Decode(entry []byte) (*Pack, error) {
	size, n := binary.Uvarint(entry)
	if n <= 0 || size > uint64(len(entry)-n) {
		return nil, wrapCorruptPack(io.ErrUnexpectedEOF)
	}
	return &Pack{data: entry[n+int(size):], index: entry[n : n+int(size)]}, nil
}

// Objects returns a reader of the pack, for one goroutine at a time. Only its EncodedObject sees the pack.
func (p *Pack) Objects() (storer.EncodedObjectStorer, error) {
	return p.openObjects()
}

func (p *Pack) openObjects() (*objects, error) {
	table := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(bytes.NewReader(p.index)).Decode(table); err != nil {
		return nil, wrapCorruptPack(err)
	}
	file := packfile.NewPackfile(table, nil, readOnlyFile{Reader: bytes.NewReader(p.data)}, 0)
	return &objects{&memory.NewStorage().ObjectStorage, file}, nil
}

type objects struct {
	storer.EncodedObjectStorer
	file *packfile.Packfile
}

func (o *objects) EncodedObject(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := o.file.Get(id)
	if err == nil && kind != plumbing.AnyObject && found.Type() != kind {
		return nil, plumbing.ErrObjectNotFound
	}
	return found, err
}

// readOnlyFile implements the subset of billy.File that packfile.Packfile calls.
type readOnlyFile struct {
	*bytes.Reader
	unusedMethods
}

type unusedMethods struct{ billy.File }

// ErrNoCommit reports that a repository has no commit of some id.
var ErrNoCommit = errors.New("the repository has no such branch, tag or commit; check the revision, and that it was pushed")

// FindCommit returns the one commit whose ID, or whose annotated tag's ID, starts with prefix.
func (p *Pack) FindCommit(prefix string) (plumbing.Hash, error) {
	packObjects, err := p.openObjects()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	entries, err := packObjects.file.Entries()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	var found plumbing.Hash
	for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
		if !strings.HasPrefix(entry.Hash.String(), prefix) {
			continue
		}
		commit, _ := PeelTags(packObjects, entry.Hash)
		if _, err := packObjects.EncodedObject(plumbing.CommitObject, commit); err != nil {
			continue
		}
		if !found.IsZero() {
			return plumbing.ZeroHash, errors.New("the abbreviated commit ID is ambiguous; use the full ID")
		}
		found = commit
	}
	if found.IsZero() {
		return found, ErrNoCommit
	}
	return found, nil
}

// PeelTags returns the object that the annotated tag id leads to, or id if it is no tag, and the tags on the way.
func PeelTags(objects storer.EncodedObjectStorer, id plumbing.Hash) (target plumbing.Hash, tags []plumbing.Hash) {
	for {
		tag, err := object.GetTag(objects, id)
		if err != nil || slices.Contains(tags, id) {
			return id, tags
		}
		id, tags = tag.Target, append(tags, id)
	}
}

// ExtractCommit returns a pack that contains only the commit or annotated tag id, and the objects of its tree.
func (p *Pack) ExtractCommit(id plumbing.Hash, maxObjectBytes int64) (*Pack, error) {
	packObjects, err := p.openObjects()
	if err != nil {
		return nil, err
	}
	commit, ids := PeelTags(packObjects, id)
	commitObject, err := object.GetCommit(packObjects, commit)
	if err != nil {
		return nil, ErrNoCommit
	}
	ids = append(ids, commit, commitObject.TreeHash)
	seen := map[plumbing.Hash]bool{}
	for pendingTrees := []plumbing.Hash{commitObject.TreeHash}; len(pendingTrees) > 0; pendingTrees = pendingTrees[1:] {
		treeObject, err := object.GetTree(packObjects, pendingTrees[0])
		if err != nil {
			return nil, wrapCorruptPack(err)
		}
		for _, entry := range treeObject.Entries {
			if entry.Mode == filemode.Submodule || seen[entry.Hash] {
				continue
			}
			seen[entry.Hash], ids = true, append(ids, entry.Hash)
			if entry.Mode == filemode.Dir {
				pendingTrees = append(pendingTrees, entry.Hash)
			}
		}
	}
	var data bytes.Buffer
	if _, err := packfile.NewEncoder(&data, packObjects, false).Encode(ids, 0); err != nil {
		return nil, wrapCorruptPack(err)
	}
	return indexPack(data.Bytes(), maxObjectBytes)
}
