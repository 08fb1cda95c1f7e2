// Package tree gives read-only views of files: a working tree, a Git commit or
// an archive, behind one interface.
//
// Names are slash-separated and clean, as for [io/fs]: "." is the root.
package tree

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strconv"
)

// A Tree is an immutable set of files, safe for concurrent use. Its methods
// never follow a symlink, in any part of a name: [Resolve] does that. As in
// Git, a directory exists only if it contains a file.
//
// An error matches [io/fs.ErrNotExist] only if the name is not in the tree. A
// file that is listed but cannot be read gives some other error.
type Tree interface {
	// ReadDir lists a directory, sorted bytewise by name. Callers must not change the result.
	ReadDir(dir string) ([]Entry, error)
	// ReadFile returns a file's content or a symlink's target. Callers must not change the result.
	ReadFile(name string) ([]byte, error)
	// Digest returns the [Sum] of the content that ReadFile returns, from Git's metadata where possible.
	Digest(name string) (Digest, error)
}

// Kind is the type of an entry.
type Kind uint8

// The kinds. Absent is the kind of a name that is not in the tree.
const (
	Absent Kind = iota
	File
	Dir
	Symlink
)

// Entry is one name in a directory.
type Entry struct {
	Name string
	Kind Kind
}

// Digest is the Git object id of a blob.
type Digest [sha1.Size]byte

// Sum returns the Digest of content.
func Sum(content []byte) Digest {
	h := sha1.New()
	h.Write([]byte("blob " + strconv.Itoa(len(content)) + "\x00"))
	h.Write(content)
	return Digest(h.Sum(nil))
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if hex.DecodedLen(len(text)) != len(d) {
		return fmt.Errorf("%q is not a digest", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}
