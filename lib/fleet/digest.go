package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"fmt"
)

// ComputeDigest returns the value of Application.Digest for manifests.
func ComputeDigest(manifests []jsontext.Value) string {
	hash := sha256.New()
	for _, manifest := range manifests {
		hash.Write(manifest)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

var emptyDigest = ComputeDigest(nil)

// checkManifests rejects a record whose manifests were removed after it was
// written. Any other edit needs no check, as consumers compare manifests by content.
func (a *Application) checkManifests() error {
	if a == nil || len(a.Manifests) > 0 || a.Digest == "" || a.Digest == emptyDigest {
		return nil
	}
	return fmt.Errorf("the manifests of %s are missing, although its digest shows that it had some; a filter that removes them all must remove the digest too", a.ID())
}
