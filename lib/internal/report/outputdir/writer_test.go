package outputdir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

func newApplication(name string, resources ...string) *fleet.Application {
	a := &fleet.Application{Namespace: "argocd", Name: name, Status: fleet.Pass}
	for _, resource := range resources {
		a.Manifests = append(a.Manifests, fmt.Appendf(nil, `{"kind":"Role","metadata":{"name":%q}}`, resource))
	}
	return a
}

func writeRecords(dir string, records ...fleet.Record) error {
	w := New(dir, false)
	defer w.Close()
	for _, record := range append(records, &fleet.End{}) {
		if err := w.Write(record); err != nil {
			return err
		}
	}
	return nil
}

func assertFiles(t *testing.T, dir string, records []fleet.Record, expected ...string) {
	t.Helper()
	var actual []string
	err := writeRecords(dir, records...)
	if err == nil {
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				actual = append(actual, name)
			}
			return err
		})
	}
	if diff := cmp.Diff(expected, actual); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
}

func TestFileNamesAreUniqueAndSafe(t *testing.T) {
	dir := t.TempDir()
	records := []fleet.Record{newApplication("..", "a"), newApplication("../../up", "../x", "a:b", "a_b", "A_B", "", "", strings.Repeat("é", 300)), newApplication("nul", "a"), newApplication("web", "a"), newApplication("web", "a")}
	if err := writeRecords(dir, records...); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "argocd/*/*.yaml"))
	distinct := map[string]bool{}
	for _, file := range files {
		name := file[len(dir):]
		if distinct[strings.ToLower(name)] = true; strings.ContainsAny(name, ":é") || strings.Contains(name, "/.") || strings.Contains(name, "/nul/") {
			t.Errorf("unsafe name %s", name)
		}
	}
	if len(distinct) != 11 {
		t.Errorf("actual %q, expected 11 distinct files", files)
	}
}

func TestOnlyGeneratedStaleFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	assertFiles(t, dir, []fleet.Record{newApplication("db", "a"), newApplication("web", "a", "b")}, "argocd/db/Role_a.yaml", "argocd/web/Role_a.yaml", "argocd/web/Role_b.yaml")
	if err := os.Link(filepath.Join(dir, "argocd/web/Role_a.yaml"), filepath.Join(dir, "argocd/web/Role_copy.yaml")); err != nil {
		t.Fatal(err)
	}

	// Neither a selection nor a failure implies that another Application was removed.
	kept := []string{"argocd/db/Role_a.yaml", "argocd/web/Role_a.yaml", "argocd/web/Role_copy.yaml"}
	assertFiles(t, dir, []fleet.Record{&fleet.Header{Options: fleet.Options{Apps: []string{"web"}}}, newApplication("web", "a")}, kept...)
	assertFiles(t, dir, []fleet.Record{newApplication("web", "a"), &fleet.ApplicationSet{Status: fleet.Fail}}, kept...)
	assertFiles(t, dir, []fleet.Record{newApplication("web", "a")}, kept[1:]...)
	if _, err := os.Stat(filepath.Join(dir, "argocd/db")); err == nil {
		t.Error("the emptied directory is left")
	}

	if err := writeRecords(dir, newApplication("web", "copy")); err == nil || !strings.Contains(err.Error(), "Role_copy.yaml already exists") {
		t.Errorf("actual %v", err)
	}
}

func TestSymlinkCannotEscapeDirectory(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "argocd")); err != nil {
		t.Fatal(err)
	}
	err := writeRecords(dir, newApplication("web", "a"))
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("actual %v, and wrote %v", err, entries)
	}
}
