package input

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Content lists the files and bundles that an encoded job references.
type Content struct {
	Files   []File
	Bundles []*Bundle
}

// All yields every file, including those in bundles.
func (c Content) All() iter.Seq[File] {
	return func(yield func(File) bool) {
		groups := [][]File{c.Files}
		for _, bundle := range c.Bundles {
			groups = append(groups, bundle.Files)
		}
		for _, files := range groups {
			for _, file := range files {
				if !yield(file) {
					return
				}
			}
		}
	}
}

// collector records the files and bundles that its marshalers encode. Creating the marshalers costs more than encoding a small job, so
// collectors are pooled.
type collector struct {
	content Content
	options json.Options
}

var collectors = sync.Pool{New: func() any {
	c := &collector{}
	c.options = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(func(_ *jsontext.Encoder, file *File) error {
			if file.read != nil {
				c.content.Files = append(c.content.Files, *file)
			}
			return errors.ErrUnsupported
		}),
		json.MarshalToFunc(func(_ *jsontext.Encoder, bundle *Bundle) error {
			c.content.Bundles = append(c.content.Bundles, bundle)
			return errors.ErrUnsupported
		}),
	)))
	return c
}}

// Encode returns job as deterministic JSON, and the content that it references.
func Encode(job any) ([]byte, Content, error) {
	c := collectors.Get().(*collector)
	defer collectors.Put(c)
	encoded, err := json.Marshal(job, c.options)
	content := c.content
	c.content = Content{}
	return encoded, content, err
}

// Decode reverses [Encode] within one process.
func Decode(encoded []byte, content Content, job any) error {
	d := NewBlobStore()
	for _, file := range content.Files {
		d.blobs[file.Digest] = file.read
	}
	for _, bundle := range content.Bundles {
		d.bundles[bundle.Digest] = bundle
	}
	_, err := d.Decode(encoded, job)
	return err
}

// BlobStore stores the content that a worker has received. It is not safe for concurrent use. Decoded jobs keep no reference to it.
type BlobStore struct {
	blobs   map[tree.Digest]func() ([]byte, error)
	bundles map[string]*Bundle
	options json.Options

	blobSizes   map[tree.Digest]int
	bundleSizes map[string]int
	// jobSize accumulates the size of the job that is being decoded.
	jobSize JobSize
}

// JobSize is the size of a job's inputs.
type JobSize struct {
	Bytes int
	// Bundle is the digest of the largest bundle, if there is any.
	Bundle string
}

// NewBlobStore returns an empty Depot.
func NewBlobStore() *BlobStore {
	d := &BlobStore{
		blobs: map[tree.Digest]func() ([]byte, error){}, bundles: map[string]*Bundle{},
		blobSizes: map[tree.Digest]int{}, bundleSizes: map[string]int{},
	}
	d.options = json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(d.decodeFile), json.UnmarshalFromFunc(d.decodeBundle)))
	return d
}

// AddBlob stores the content of a file.
func (d *BlobStore) AddBlob(digest tree.Digest, content []byte) {
	d.blobs[digest] = func() ([]byte, error) { return content, nil }
	d.blobSizes[digest] = len(content)
}

// AddBundle stores the bundle of encodedFiles. Their blobs must have been added first.
func (d *BlobStore) AddBundle(encodedFiles []byte) error {
	var files []File
	size, err := d.Decode(encodedFiles, &files)
	if err != nil {
		return err
	}
	bundle := NewBundle(files)
	d.bundles[bundle.Digest], d.bundleSizes[bundle.Digest] = bundle, size.Bytes
	return nil
}

// Decode reverses [Encode].
func (d *BlobStore) Decode(encoded []byte, job any) (JobSize, error) {
	d.jobSize = JobSize{}
	err := json.Unmarshal(encoded, job, d.options)
	return d.jobSize, err
}

func (d *BlobStore) decodeFile(decoder *jsontext.Decoder, file *File) error {
	type plain File
	if err := json.UnmarshalDecode(decoder, (*plain)(file)); err != nil || file.Digest == (tree.Digest{}) {
		return err
	}
	if file.read = d.blobs[file.Digest]; file.read == nil {
		return fmt.Errorf("the content of %s was not sent", file.Name)
	}
	d.jobSize.Bytes += d.blobSizes[file.Digest]
	return nil
}

func (d *BlobStore) decodeBundle(decoder *jsontext.Decoder, bundle **Bundle) error {
	var digest string
	if err := json.UnmarshalDecode(decoder, &digest); err != nil || digest == "" {
		return err
	}
	if *bundle = d.bundles[digest]; *bundle == nil {
		return fmt.Errorf("bundle %s was not sent", digest)
	}
	if d.jobSize.Bytes += d.bundleSizes[digest]; d.bundleSizes[digest] > d.bundleSizes[d.jobSize.Bundle] {
		d.jobSize.Bundle = digest
	}
	return nil
}
