package tree

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Limits contains the limits for unpacking an archive. A zero field selects its default.
type Limits struct {
	// Bytes limits the unpacked size.
	Bytes int64
	// Files limits the number of entries.
	Files int
}

// The default limits.
const (
	DefaultArchiveBytes = 512 << 20
	DefaultArchiveFiles = 100_000
)

// maxDepth limits the nesting of directories in archives and commits.
const maxDepth = 256

// UnpackArchive unpacks a tar archive, gzipped or plain, into memory. It rejects
// entries that are absolute or contain "..". Of two files with one name the last wins.
func UnpackArchive(gzippedOrPlainTar io.Reader, limits Limits) (Tree, error) {
	limits.Bytes = cmp.Or(limits.Bytes, DefaultArchiveBytes)
	limits.Files = cmp.Or(limits.Files, DefaultArchiveFiles)
	buffered := bufio.NewReader(gzippedOrPlainTar)
	var plain io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("archive: %w", err)
		}
		plain = unzipped
	}
	u := archiveContents{files: map[string][]byte{}, symlinks: map[string]string{}}
	if err := u.readEntries(tar.NewReader(plain), limits); err != nil {
		return nil, fmt.Errorf("archive: %w", err)
	}
	return NewMemory(u.files, u.symlinks), nil
}

type archiveContents struct {
	files    map[string][]byte
	symlinks map[string]string
	// names are the keys of both, in the archive's order.
	names []string
}

func (u *archiveContents) readEntries(r *tar.Reader, limits Limits) error {
	remainingBytes := limits.Bytes
	for count := 1; ; count++ {
		header, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return u.checkParentDirectories()
		case err != nil:
			return err
		case count > limits.Files:
			return fmt.Errorf("more than the limit of %d entries", limits.Files)
		}
		cost := int64(len(header.Name) + len(header.Linkname))
		if header.Size > remainingBytes-cost {
			return fmt.Errorf("unpacks to more than the limit of %d bytes", limits.Bytes)
		}
		remainingBytes -= cost + header.Size
		if err := u.addEntry(header, r); err != nil {
			return fmt.Errorf("entry %q: %w", header.Name, err)
		}
	}
}

func (u *archiveContents) addEntry(header *tar.Header, r io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := cleanEntryName(header.Name)
	if err != nil || header.FileInfo().IsDir() {
		return err
	}
	if name == "." {
		return errors.New("has no name")
	}
	var content []byte
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		content = make([]byte, header.Size)
		if _, err := io.ReadFull(r, content); err != nil {
			return err
		}
	case tar.TypeLink:
		var found bool
		if content, found = u.files[path.Clean(header.Linkname)]; !found {
			return fmt.Errorf("is a hard link to %q, which is not a file in the archive", header.Linkname)
		}
	case tar.TypeSymlink:
		delete(u.files, name)
		u.symlinks[name], u.names = header.Linkname, append(u.names, name)
		return nil
	default:
		return nil
	}
	delete(u.symlinks, name)
	u.files[name], u.names = content, append(u.names, name)
	return nil
}

// cleanEntryName cleans a name. Archives made on Windows may separate with backslashes.
func cleanEntryName(name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.Count(name, "/") > maxDepth {
		return "", fmt.Errorf("is more than %d directories deep", maxDepth)
	}
	if path.IsAbs(name) || strings.Index(name, ":/") == 1 || slices.Contains(strings.Split(name, "/"), "..") {
		return "", errors.New("leads outside the archive")
	}
	return path.Clean(name), nil
}

func (u *archiveContents) checkParentDirectories() error {
	for _, name := range u.names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_, isFile := u.files[dir]
			if _, isLink := u.symlinks[dir]; isFile || isLink {
				return fmt.Errorf("entry %q lies below %q, which is not a directory", name, dir)
			}
		}
	}
	return nil
}
