package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	originURL = "https://git.example.com/org/fleet.git"
	// rootsDirectory contains the root Applications, one per file.
	rootsDirectory = "applications"
	// markerFile identifies a generated directory, which may be overwritten.
	markerFile = ".git/drydock-bench"
	// baseBranch contains the fleet, and changeBranch adds a one-file change.
	baseBranch, changeBranch = "main", "change"
)

//go:embed parts.txtar
var templateArchive []byte

var loadTemplates = sync.OnceValue(func() map[string]string {
	texts := map[string]string{}
	for _, file := range txtar.Parse(templateArchive).Files {
		texts[file.Name] = string(file.Data)
	}
	return texts
})

// expandTemplate returns file from parts.txtar with @name@ and @origin@ substituted. replacements lists further placeholder and value
// pairs.
func expandTemplate(file, name string, replacements ...string) string {
	return strings.NewReplacer(append(replacements, "@name@", name, "@origin@", originURL)...).Replace(loadTemplates()[file])
}

// repository is a generated fleet.
type repository struct {
	files map[string]string
	// editedFile is the file in which the change turns 1.0.0 into 1.1.0.
	editedFile string
	// commitsBefore and commitsAfter count the base branch's commits before and after the merge base.
	commitsBefore, commitsAfter int
}

func newRepository() *repository {
	return &repository{files: map[string]string{}}
}

// addRoot adds a root Application. source is the body of a YAML flow mapping.
func (r *repository) addRoot(name, source string) {
	r.files[rootsDirectory+"/"+name+".yaml"] = expandTemplate("application.yaml", name, "@source@", source)
}

// write creates a Git repository in dir with changeBranch checked out. dir must not exist, or must contain markerFile.
func (r *repository) write(ctx context.Context, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, markerFile)); err == nil {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if err := runGit(ctx, dir, nil, "init -q -b "+changeBranch, "remote add origin "+originURL); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, markerFile), nil, 0o644); err != nil {
		return err
	}
	return runGit(ctx, dir, r.buildImportStream(), "fast-import --quiet", "reset -q --hard")
}

// buildImportStream returns both branches as input for git fast-import.
func (r *repository) buildImportStream() io.Reader {
	var stream bytes.Buffer
	clock := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	commit := func(branch string, files map[string]string) {
		clock = clock.Add(time.Minute)
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter bench <bench@example.com> %d +0000\ndata 0\n", branch, clock.Unix())
		for _, name := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
		}
	}
	advance := func(commits int) {
		for range commits {
			commit(baseBranch, map[string]string{"NOTES.md": clock.String()})
		}
	}
	advance(r.commitsBefore)
	commit(baseBranch, r.files)
	fmt.Fprintf(&stream, "reset refs/heads/%s\nfrom refs/heads/%s\n", changeBranch, baseBranch)
	if r.editedFile != "" {
		commit(changeBranch, map[string]string{r.editedFile: strings.ReplaceAll(r.files[r.editedFile], "1.0.0", "1.1.0")})
	}
	advance(r.commitsAfter)
	return &stream
}

func runGit(ctx context.Context, dir string, stdin io.Reader, commands ...string) error {
	for _, command := range commands {
		cmd := exec.CommandContext(ctx, "git", strings.Fields(command)...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, stdin, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", command, err, output)
		}
	}
	return nil
}
