package mask

import (
	"encoding/json/jsontext"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// A Fingerprint identifies one encoding of a secret in JSON without containing it.
type Fingerprint struct {
	Length int
	// PrefixHash and Sum, the sum of the bytes, exclude most offsets before a digest is computed.
	PrefixHash uint16
	Sum        byte
	Digest     string
	// InBase64 marks a fragment of longer base64.
	InBase64 bool `json:",omitzero"`
}

// Output is the masked output of one source.
type Output struct {
	Manifests    []manifest.Manifest
	Fingerprints []Fingerprint
	// Flows are the digests of the inline values that the source wrote into a Secret.
	Flows []string
}

func (m *matcher) listFingerprints() []Fingerprint {
	if m == nil {
		return nil
	}
	var fingerprints []Fingerprint
	for _, text := range slices.Sorted(maps.Keys(m.jsonPatterns)) {
		sum := computePrefixSums([]byte(text))[len(text)]
		fingerprints = append(fingerprints, Fingerprint{len(text), hashPrefix(text), sum, computeMask(text), m.jsonPatterns[text].inBase64})
	}
	return fingerprints
}

// computePrefixSums returns the sum of the bytes before each offset of text.
func computePrefixSums(text []byte) []byte {
	sums := make([]byte, len(text)+1)
	for i, c := range text {
		sums[i+1] = sums[i] + c
	}
	return sums
}

// Join concatenates the sources of an Application, and masks each source's secrets in the others.
func Join(sources []Output) []manifest.Manifest {
	var all []manifest.Manifest
	var secrets, fragments []string
	for i, source := range sources {
		all = append(all, source.Manifests...)
		var fingerprints []Fingerprint
		for j, other := range sources {
			if j != i {
				fingerprints = append(fingerprints, other.Fingerprints...)
			}
		}
		matchFingerprints(fingerprints, source.Manifests, func(f Fingerprint, text string) {
			if f.InBase64 {
				fragments = append(fragments, text)
			} else {
				secrets = append(secrets, text)
			}
		})
	}
	known := buildMatcher(secrets, all)
	for _, fragment := range fragments {
		known = known.add(fragment, pattern{fragment, true})
	}
	return maskOccurrences(all, known)
}

// matchFingerprints calls report once for each fingerprint that occurs in manifests.
func matchFingerprints(fingerprints []Fingerprint, manifests []manifest.Manifest, report func(Fingerprint, string)) {
	if len(fingerprints) == 0 {
		return
	}
	var index prefixIndex
	checksums, byDigest := map[Fingerprint]bool{}, map[string]Fingerprint{}
	for _, f := range fingerprints {
		index.add(f.PrefixHash, f.Length)
		checksums[Fingerprint{Length: f.Length, PrefixHash: f.PrefixHash, Sum: f.Sum}], byDigest[f.Digest] = true, f
	}
	for _, m := range manifests {
		if m.IsCRD() {
			continue
		}
		sums := computePrefixSums(m.JSON)
		for s := range findCandidates(&index, m.JSON) {
			escaped := m.JSON[s.start:s.end]
			if !checksums[Fingerprint{Length: len(escaped), PrefixHash: hashPrefix(escaped), Sum: sums[s.end] - sums[s.start]}] {
				continue
			}
			if f, found := byDigest[computeMask(string(escaped))]; found {
				delete(byDigest, f.Digest)
				text, _ := jsontext.AppendUnquote(nil, `"`+string(escaped)+`"`) // escapeJSON produced it.
				report(f, string(text))
			}
		}
	}
}
