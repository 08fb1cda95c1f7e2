package kustomize

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// notAFilePattern matches the "not a file" error that Kustomize prepends for each directory on the path to a failure.
var notAFilePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`accumulating resources: accumulation err='accumulating resources from '[^']*': ('[^']*' must resolve to a file|read [^']*: is a directory)': `)
})

// translateError returns err with mount paths and rewritten references replaced by the originals, and secret literals masked.
func (b *build) translateError(err error) error {
	var pairs []string
	for i := 0; i < len(b.rewrittenRefs); i += 2 {
		pairs = append(pairs, b.rewrittenRefs[i], repourl.Redact(b.rewrittenRefs[i+1]))
	}
	for i, mount := range b.job.Mounts {
		root, subpath := ".", ""
		if git, ok := parseGitReference(mount.Reference); ok {
			root = repourl.Redact(git.url)
			subpath = root + "//"
		}
		pairs = append(pairs, mountPath(i, ".")+"/", subpath, mountPath(i, "."), root)
	}
	restorePaths := strings.NewReplacer(pairs...).Replace
	if untracked, ok := errors.AsType[*job.UntrackedInputError](err); ok {
		return &job.UntrackedInputError{Name: restorePaths(untracked.Name)}
	}
	message := strings.TrimSpace(notAFilePattern().ReplaceAllString(restorePaths(err.Error()), ""))
	if index := strings.Index(message, "literal sources"); index >= 0 {
		message = message[:index] + b.maskLiterals(message[index:])
	}
	if before, _, quoted := strings.Cut(message, ": line ["); quoted && strings.Contains(message, "invalid utf8") {
		message = before + ": a line is not UTF-8" // Kustomize quotes it, and it may be a secret.
	}
	if strings.Contains(message, "external plugins disabled") {
		message += " (drydock runs only Kustomize's built-in plugins)"
	}
	return fmt.Errorf("kustomize build %s: %s", b.job.Mounts[0].Dir, message)
}

// maskLiterals removes the values of secret generators, which Kustomize quotes in full when one is malformed.
func (b *build) maskLiterals(message string) string {
	var literals []string
	for name, found := range b.files.entries {
		if found.kind == tree.Absent || !IsKustomization(path.Base(name)) {
			continue
		}
		content, _ := b.files.read(name) // An unreadable file cannot appear in the message.
		if k, err := parseKustomization(content); err == nil {
			for _, generator := range k.SecretGenerator {
				literals = append(literals, generator.LiteralSources...)
			}
		}
	}
	// Iterate in descending order, so that a literal is matched before its prefixes.
	slices.Sort(literals)
	var pairs []string
	for _, literal := range slices.Backward(literals) {
		if key, _, keyed := strings.Cut(literal, "="); keyed {
			pairs = append(pairs, literal, key+"=(masked)")
		} else if literal != "" {
			pairs = append(pairs, literal, "(masked)")
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
