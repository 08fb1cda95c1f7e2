package gitdir

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

// A retry at each level of the chain would take 2^chainLength reads.
func TestDeltaChainWithMissingBaseIsCorrupt(t *testing.T) {
	const chainLength = 100
	dir := gittest.NewDirectory(t)
	data := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), chainLength))
	var writer idxfile.Writer
	dir.RequireNoError(writer.OnHeader(chainLength))
	for i := range byte(chainLength) {
		writer.Add(plumbing.Hash{i + 1}, uint64(data.Len()), 0)
		base := plumbing.Hash{i + 2}
		data.WriteByte(byte(plumbing.REFDeltaObject) << 4)
		data.Write(base[:])
		dir.RequireNoError(zlib.NewWriter(data).Close())
	}
	dir.RequireNoError(writer.OnFooter(plumbing.ZeroHash))
	table, err := writer.Index()
	dir.RequireNoError(err)
	var index bytes.Buffer
	_, err = idxfile.NewEncoder(&index).Encode(table)
	dir.RequireNoError(err)
	dir.Write("pack/p.idx", index.String(), "pack/p.pack", data.String())
	objects := newObjects(dir.Dir)
	if _, err := objects.readObject(plumbing.Hash{1}, 0); !errors.Is(err, errCorrupt) {
		t.Errorf("actual %v, expected a corrupt object", err)
	}
	dir.RequireNoError(objects.closePacks())
}
