package tree

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
)

var errFileChanged = errors.New("changed while it was being read: run the command again")

// maxCachedBytes limits the file content cached between hashing and reading.
const maxCachedBytes = 64 << 20

// diskFile is a file or symlink of a working tree. After its ID is computed, a read returns the matching content or an error.
type diskFile struct {
	parent *diskDir
	name   string
	// entry is nil for an untracked file.
	entry  *gitdir.IndexEntry
	isLink bool

	mu            sync.Mutex
	hasID         bool
	id            Digest
	cachedContent []byte
}

func (f *diskFile) digest() (Digest, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hasID {
		return f.id, nil
	}
	content, err := f.load()
	if size := int64(len(content)); f.parent.cachedBytes.Load()+size <= maxCachedBytes {
		f.parent.cachedBytes.Add(size)
		f.cachedContent = content
	}
	return f.id, err
}

func (f *diskFile) read() ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cachedContent != nil {
		return f.cachedContent, nil
	}
	return f.load()
}

// load returns the content as Git would commit it.
func (f *diskFile) load() ([]byte, error) {
	content, info, err := f.readRaw()
	if errors.Is(err, fs.ErrNotExist) {
		err = errFileChanged
	}
	if err != nil {
		return nil, err
	}
	id := Sum(content)
	if isCommitted := f.entry != nil && id == Digest(f.entry.ID); !isCommitted && info != nil && f.parent.Git != nil {
		if content, err = f.convertToBlob(content); err != nil {
			return nil, err
		}
		id = Sum(content)
	}
	switch {
	case !f.hasID || id == f.id:
		f.id, f.hasID = id, true
		return content, nil
	case f.entry != nil && f.id == Digest(f.entry.ID) && info != nil && f.entry.MatchesStat(info):
		// The file is untouched, so a filter such as git-crypt made it differ from its blob.
		return f.parent.Objects.Object(plumbing.BlobObject, f.entry.ID)
	}
	return nil, errFileChanged
}

// readRaw returns the unconverted content and metadata of f. The metadata is nil for a symlink.
func (f *diskFile) readRaw() ([]byte, fs.FileInfo, error) {
	if !f.isLink {
		return f.parent.readFile(f.name)
	}
	target, err := f.parent.root.Readlink(path.Join(f.parent.rootDir, f.name))
	return []byte(filepath.ToSlash(target)), nil, err
}

func (w *worktree) readFile(name string) ([]byte, fs.FileInfo, error) {
	f, err := w.open(name)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	if info.Size() > gitdir.MaxObjectBytes {
		return nil, nil, gitdir.ErrTooLarge
	}
	content := make([]byte, info.Size())
	if _, err = io.ReadFull(f, content); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errFileChanged
	}
	return content, info, err
}

// convertToBlob applies the conversions that the attributes and core.autocrlf select when Git commits content.
func (f *diskFile) convertToBlob(content []byte) ([]byte, error) {
	outer, outerErr := f.parent.outerAttributes()
	inner, err := f.parent.attributes()
	if err = errors.Join(outerErr, err); err != nil {
		return nil, err
	}
	resolved := resolveAttributes(slices.Concat(outer[0], inner, outer[1]), f.name)
	if resolved["filter"] == "lfs" {
		if pointer := convertToLFSPointer(content); f.parent.hasLFSFilter || f.entry != nil && Sum(pointer) == Digest(f.entry.ID) {
			return pointer, nil
		}
	}
	return resolved.convertToBlob(content, f.parent.autoCRLF, func() bool {
		if f.entry == nil || !f.entry.Mode.IsFile() || Sum(convertToLF(content)) == Digest(f.entry.ID) {
			return false
		}
		committed, _ := f.parent.Git.Object(plumbing.BlobObject, f.entry.ID) // An intent-to-add entry has no blob.
		return isCRLFText(committed)
	})
}
