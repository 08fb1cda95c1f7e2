package mask

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// A Rewriter replaces the digests in a stream with values that cannot be brute-forced offline.
// It preserves equality and inequality of digests. It is not safe for concurrent use.
type Rewriter struct {
	// key is nil for a paired stream, whose digests become sequence numbers.
	key []byte
	// streamID keeps the sequence numbers of different shards distinct.
	streamID string
	// sequences numbers the digests of each scope in order of first appearance.
	sequences map[string]map[string]int
}

// NewKeyedRewriter returns a Rewriter whose results are comparable between streams with the same key.
func NewKeyedRewriter(key string) *Rewriter { return &Rewriter{key: []byte(key)} }

// NewPairedRewriter returns a Rewriter whose results do not depend on any value, and are comparable only within one stream.
func NewPairedRewriter(streamID string) *Rewriter {
	return &Rewriter{streamID: streamID, sequences: map[string]map[string]int{}}
}

// RewriteDigest returns 32 hexadecimal digits for a digest that is compared only with others of the same scope.
func (r *Rewriter) RewriteDigest(scope, digest string) string {
	if digest == "" {
		return ""
	}
	if r.key == nil {
		if r.sequences[scope] == nil {
			r.sequences[scope] = map[string]int{}
		}
		sequence := r.sequences[scope]
		if sequence[digest] == 0 {
			sequence[digest] = len(sequence) + 1
		}
		digest = strconv.Itoa(sequence[digest]) + " " + scope
	}
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(digest))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// RewriteMasks returns text with each mask rewritten. It does not modify text.
func (r *Rewriter) RewriteMasks(text []byte) []byte {
	if !bytes.Contains(text, []byte(Prefix)) {
		return text
	}
	text = bytes.Clone(text)
	for rest := text; ; rest = rest[len(Prefix):] {
		i := bytes.Index(rest, []byte(Prefix))
		if i < 0 {
			return text
		}
		rest = rest[i:]
		if original := string(rest[:min(len(rest), maskLength)]); isMask(original) {
			rewritten := Prefix + r.RewriteDigest("masks "+r.streamID, original)[:2*digestBytes]
			rewritten = recordDefect(rewritten, GetDefect(original))
			copy(rest, rewritten)
		}
	}
}
