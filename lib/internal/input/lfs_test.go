package input

import (
	"slices"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

func TestLFSPointersAreReportedOnce(t *testing.T) {
	pointer := NewInlineFile("values.yaml", []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"))
	job := struct {
		Values []File
		Chart  *Bundle
	}{[]File{pointer, NewInlineFile("plain.yaml", []byte("version: 1"))}, NewBundle([]File{pointer, pointer.WithName("files/big.json")})}
	expected := []fleet.Diagnostic{
		fleet.CodeLFSPointer.Newf("files/big.json is a Git LFS pointer, and is read in place of its content"),
		fleet.CodeLFSPointer.Newf("values.yaml is a Git LFS pointer, and is read in place of its content"),
	}
	if actual := new(LFSFinder).ListWarnings(&job); !slices.Equal(actual, expected) {
		t.Errorf("actual %v", actual)
	}
}
