package fleet

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type records []Record

func (r *records) Write(record Record) error {
	*r = append(*r, record)
	return nil
}

func newApplication(name string) *Application {
	return &Application{Namespace: "argocd", Name: name, Status: Pass, Object: jsontext.Value(`{"spec":{}}`),
		Manifests: []jsontext.Value{[]byte(`{"data":{"n":12345678901234567890,"é":"<a b>"},"kind":"ConfigMap"}`), []byte(`{"kind":"Pod"}`)}}
}

// newStream returns a stream with every kind of record. Only the first shard has the Entry.
func newStream(shard Shard, names ...string) records {
	all := records{&Header{APIVersion: APIVersion, Shard: shard}, &Settings{Revision: "abc"}}
	for _, name := range names {
		all = append(all, newApplication(name))
	}
	if shard.Index <= 1 {
		all = append(all, (*Entry)(newApplication("bootstrap")))
	}
	return append(all, &ApplicationSet{Name: "set", Status: Fail, Error: "broken"}, &Root{Path: "a.yaml", Status: Fail},
		&Diagnostic{Code: "twice"}, &Diagnostic{Code: "twice"}, &Unreached{File: "b.yaml"}, &Event{Type: "git"}, &End{Applications: len(names)})
}

func encodeStreams(t testing.TB, streams ...records) string {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out)
	for _, stream := range streams {
		for _, record := range stream {
			if err := w.Write(record); err != nil {
				t.Fatal(err)
			}
		}
	}
	return out.String()
}

func decodeStream(text string) (all records, err error) {
	err = Copy(&all, NewReader(strings.NewReader(text)))
	return all, err
}

func TestWriterPutsKindFirstAndFlushesTheHeader(t *testing.T) {
	actual := encodeStreams(t, records{&Header{APIVersion: APIVersion}, newApplication("buffered")})
	if expected := `{"kind":"Fleet","apiVersion":"drydock/v1","options":{}}` + "\n"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestReaderAcceptsEveryEncoding(t *testing.T) {
	expected := newStream(Shard{}, "a", "b", "c")
	plain := encodeStreams(t, expected)
	var pretty string
	for line := range strings.Lines(plain) {
		value := jsontext.Value(line)
		if err := value.Indent(); err != nil {
			t.Fatal(err)
		}
		pretty += string(value) + "\n"
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":          plain,
		"no last break":  strings.TrimSpace(plain),
		"pretty":         pretty,
		"BOM":            "\uFEFF" + plain,
		"UTF-16":         utf16,
		"kind last":      strings.Replace(plain, `{"kind":"End","applications":3}`, `{"applications":3,"kind":"End"}`, 1),
		"unknown fields": strings.ReplaceAll(plain, `"status":`, `"later":[{}],"status":`),
		"unknown kinds":  strings.ReplaceAll(plain, "\n", "\n"+`{"kind":"Later","name":1}`+"\n"),
		"shards":         encodeStreams(t, newStream(Shard{3, 3}), newStream(Shard{2, 3}, "a", "c"), newStream(Shard{1, 3}, "b")),
	} {
		var actual records
		if err := Copy(&actual, NewReader(iotest.OneByteReader(strings.NewReader(text)))); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTruncatedStreamIsAnError(t *testing.T) {
	for _, text := range []string{encodeStreams(t, newStream(Shard{}, "a")), encodeStreams(t, newStream(Shard{2, 2}), newStream(Shard{1, 2}))} {
		for size := 1; size < len(text)-1; size++ {
			if _, err := decodeStream(text[:size]); err == nil || errors.Is(err, ErrEmpty) {
				t.Fatalf("cut at %d: actual %v", size, err)
			}
		}
	}
}

func TestReaderRejectsInvalidStreams(t *testing.T) {
	merged := encodeStreams(t, newStream(Shard{}, "a"))
	first, second := encodeStreams(t, newStream(Shard{1, 2}, "a")), encodeStreams(t, newStream(Shard{2, 2}, "b"))
	for expected, text := range map[string]string{
		"the stream is empty":                   " \n",
		"record 1: not a fleet stream":          "apiVersion: v1\n",
		"not a fleet stream: expected":          `{"kind":"ConfigMap"}`,
		`apiVersion "drydock/v2"`:               strings.Replace(merged, "/v1", "/v2", 1),
		"expected a Fleet record":               strings.SplitN(merged, "\n", 2)[1],
		"it has no End record":                  strings.Split(merged, `{"kind":"End"`)[0],
		"no such directory":                     encodeStreams(t, records{&Header{APIVersion: APIVersion}, &End{Error: "no such directory"}}),
		"continues after its End":               merged + merged,
		`unknown status "OK"`:                   strings.Replace(merged, "PASS", "OK", 1),
		"belongs in a paired stream":            strings.Replace(merged, "PASS", "UNCHANGED", 1),
		"wrong type at /name":                   strings.Replace(merged, `"name":"a"`, `"name":1`, 1),
		"manifest 2 is not an object":           strings.Replace(merged, `{"kind":"Pod"}`, "null", 1),
		"shard 2/2 is missing":                  first,
		"shard 1/2 is given twice":              first + second + first,
		"shard 2/3 is not one of 2":             first + encodeStreams(t, newStream(Shard{2, 3})),
		"different revisions":                   first + strings.Replace(second, "abc", "def", 1),
		"or with different options":             first + strings.Replace(second, `"options":{}`, `"options":{"apps":["b"]}`, 1),
		"shard 1/2: the stream is truncated: r": strings.Split(first, `{"kind":"End"`)[0] + second,
	} {
		if _, err := decodeStream(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestEndReportsFilteredStream(t *testing.T) {
	stream := newStream(Shard{}, "a")
	stream[len(stream)-1] = &End{Applications: 2}
	actual, err := decodeStream(encodeStreams(t, stream))
	if err != nil || !actual[len(actual)-1].(*End).Filtered {
		t.Errorf("actual %v, %v", actual, err)
	}
}

func TestReaderAcceptsRequestedShard(t *testing.T) {
	expected := newStream(Shard{2, 3}, "a")
	reader := NewReader(strings.NewReader(encodeStreams(t, expected)))
	reader.OneShard = Shard{2, 3}
	var actual records
	if err := Copy(&actual, reader); err != nil || !cmp.Equal(expected, actual) {
		t.Errorf("actual %v, %v", actual, err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(encodeStreams(f, newStream(Shard{}, "a", "b")))
	f.Add(encodeStreams(f, newStream(Shard{2, 2}, "a"), newStream(Shard{1, 2}, "b")))
	f.Add("\xff\xfe{\x00")
	f.Add(`{"kind":"Fleet","apiVersion":"drydock/v1","shard":{"index":1,"count":9223372036854775807}} {"kind":"End"}`)
	f.Fuzz(func(t *testing.T, text string) {
		actual, err := decodeStream(text)
		if err != nil {
			return
		}
		if actual[0].Kind() != "Fleet" || actual[len(actual)-1].Kind() != "End" {
			t.Fatalf("accepted %v", actual)
		}
		once := encodeStreams(t, actual)
		if again, err := decodeStream(once); err != nil || encodeStreams(t, again) != once {
			t.Fatalf("does not read back: %v\n%s", err, once)
		}
	})
}

func BenchmarkStream(b *testing.B) {
	crd := `{"kind":"CustomResourceDefinition","spec":[` + strings.Repeat(`{"description":"What this field of the resource is for, at some length.","type":"string"},`, 2500) + `{}]}`
	stream := records{&Header{APIVersion: APIVersion}}
	for i := range 100 {
		stream = append(stream, &Application{Name: fmt.Sprint(i), Status: Pass, Manifests: []jsontext.Value{[]byte(crd)}})
	}
	stream = append(stream, &End{Applications: 100})
	text := encodeStreams(b, stream)
	for name, from := range map[string]func() error{
		"read": func() error { return Copy(Tee{}, NewReader(strings.NewReader(text))) },
		"write": func() (err error) {
			w := NewWriter(io.Discard)
			for _, record := range stream {
				err = errors.Join(err, w.Write(record))
			}
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := from(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
