package manifest

import (
	"encoding/binary"
	"errors"

	"github.com/kubectl-drydock/drydock/lib/internal/kube"
)

// The encoding is the manifest count followed by each manifest's fields in a fixed order. Numbers are varints, and strings are
// length-prefixed.
const (
	notCRD = iota
	clusterCRD
	namespacedCRD
)

// AppendEncoded appends the binary encoding of manifests to out, for the render cache and the worker protocol.
func AppendEncoded(out []byte, manifests []Manifest) []byte {
	size := binary.MaxVarintLen64
	for _, m := range manifests {
		size += len(m.JSON) + len(m.APIVersion) + len(m.Kind) + len(m.Namespace) + len(m.Name) + 128
	}
	out = appendNumber(append(make([]byte, 0, len(out)+size), out...), len(manifests))
	for _, m := range manifests {
		out = appendStrings(out, m.APIVersion, m.Kind, m.Namespace, m.Name, m.GenerateName)
		out = appendStrings(out, m.JSON)
		out = appendNumber(appendNumber(out, m.metadata.start), m.metadata.end)
		switch {
		case m.crd == nil:
			out = appendNumber(out, notCRD)
			continue
		case m.crd.Namespaced:
			out = appendNumber(out, namespacedCRD)
		default:
			out = appendNumber(out, clusterCRD)
		}
		out = appendStrings(out, m.crd.Group, m.crd.Kind)
		out = appendStrings(appendNumber(out, len(m.crd.Versions)), m.crd.Versions...)
	}
	return out
}

func appendNumber(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

func appendStrings[Text string | []byte](out []byte, texts ...Text) []byte {
	for _, text := range texts {
		out = append(appendNumber(out, len(text)), text...)
	}
	return out
}

// Decode reverses [AppendEncoded]. The manifests' JSON aliases encoded, which must not be modified afterwards.
func Decode(encoded []byte) ([]Manifest, error) {
	const minManifestBytes = 9
	r := binaryDecoder{remaining: encoded}
	manifests := make([]Manifest, r.readNumber(len(encoded)/minManifestBytes))
	for i := range manifests {
		m := &manifests[i]
		m.APIVersion, m.Kind, m.Namespace, m.Name, m.GenerateName = r.readString(), r.readString(), r.readString(), r.readString(), r.readString()
		m.JSON = r.readBytes()
		m.metadata = span{r.readNumber(len(m.JSON)), r.readNumber(len(m.JSON))}
		if scope := r.readNumber(namespacedCRD); scope != notCRD {
			m.crd = &kube.CRD{Group: r.readString(), Kind: r.readString(), Namespaced: scope == namespacedCRD}
			for range r.readNumber(len(r.remaining)) {
				m.crd.Versions = append(m.crd.Versions, r.readString())
			}
		}
		r.corrupt = r.corrupt || m.metadata.start > m.metadata.end
	}
	if r.corrupt || len(r.remaining) > 0 {
		return nil, errors.New("the encoded manifests are corrupt")
	}
	return manifests, nil
}

type binaryDecoder struct {
	remaining []byte
	corrupt   bool
}

func (r *binaryDecoder) readNumber(limit int) int {
	n, size := binary.Uvarint(r.remaining)
	if size <= 0 || n > uint64(limit) {
		r.remaining, r.corrupt = nil, true
		return 0
	}
	r.remaining = r.remaining[size:]
	return int(n)
}

func (r *binaryDecoder) readBytes() []byte {
	n := r.readNumber(len(r.remaining))
	if n > len(r.remaining) {
		r.remaining, r.corrupt = nil, true
		return nil
	}
	text := r.remaining[:n:n]
	r.remaining = r.remaining[n:]
	return text
}

func (r *binaryDecoder) readString() string { return string(r.readBytes()) }
