package tree

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"strings"
	"testing"
)

// buildArchive gives each regular file its own name for content.
func buildArchive(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, header := range headers {
		content := ""
		if header.Typeflag == 0 {
			content = header.Name
		}
		header.Size = int64(len(content))
		headerErr := w.WriteHeader(&header)
		if _, err := w.Write([]byte(content)); errors.Join(headerErr, err) != nil {
			t.Fatal(headerErr, err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestArchivesUnpack(t *testing.T) {
	plain := buildArchive(t,
		tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "./chart/a"}, tar.Header{Name: `chart\sub\b`},
		tar.Header{Name: "chart/link", Typeflag: tar.TypeSymlink, Linkname: "a"},
		tar.Header{Name: "chart/hard", Typeflag: tar.TypeLink, Linkname: "./chart/a"})
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(plain); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	expected := NewMemory(map[string][]byte{"a": []byte("./chart/a"), "hard": []byte("./chart/a"), "sub/b": []byte("other")}, map[string]string{"link": "a"})
	for _, content := range [][]byte{plain, zipped.Bytes()} {
		archive, err := UnpackArchive(bytes.NewReader(content), Limits{})
		if err != nil {
			t.Fatal(err)
		}
		if changed, err := ListChanged(Sub(archive, "chart"), expected); err != nil || !slices.Equal(changed, []string{"sub/b"}) {
			t.Errorf("the archive differs in %q, %v", changed, err)
		}
	}
}

func TestInvalidArchivesAreRejected(t *testing.T) {
	for _, c := range []struct {
		content  []byte
		expected string
	}{
		{buildArchive(t, tar.Header{Name: "a/../../b"}), "leads outside"},
		{buildArchive(t, tar.Header{Name: "/a"}), "leads outside"},
		{buildArchive(t, tar.Header{Name: `C:\a`}), "leads outside"},
		{buildArchive(t, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}, tar.Header{Name: "a/b"}), "which is not a directory"},
		{buildArchive(t, tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "../b"}), "not a file in the archive"},
		{buildArchive(t, tar.Header{Name: "a"}, tar.Header{Name: "b"}, tar.Header{Name: "c"}), "limit of 2 entries"},
		{buildArchive(t, tar.Header{Name: strings.Repeat("a", 60)}), "limit of 100 bytes"},
		{buildArchive(t, tar.Header{Name: "abc"})[:513], "unexpected EOF"},
	} {
		if _, err := UnpackArchive(bytes.NewReader(c.content), Limits{Bytes: 100, Files: 2}); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("actual %v, expected %q", err, c.expected)
		}
	}
}
