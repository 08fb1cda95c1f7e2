package gitdir

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// ErrUnknownRevision reports a name that matches no ref or commit.
var ErrUnknownRevision = errors.New("no such branch, tag or commit")

// Revision is the result of resolving a revision name.
type Revision struct {
	// Commit may be absent from a shallow clone, if it is the parent of one that is there.
	Commit plumbing.Hash
	// Ref is the full name of the ref, after symbolic ones. It is empty for an id or an ancestor.
	Ref string
}

// ReadRef reads HEAD or a ref by its full name. The commit is zero where there is no
// such ref, as for a branch that has no commit yet.
func (r *Repository) ReadRef(name string) (Revision, error) {
	const maxSymbolic = 5
	for range maxSymbolic {
		value, err := r.readRawRef(name)
		if err != nil || value == "" {
			return Revision{Ref: name}, err
		}
		if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
			name = target
			continue
		}
		if id := value[:min(len(value), hexLength)]; plumbing.IsHash(id) {
			commit, err := r.peelTags(plumbing.NewHash(id))
			return Revision{commit, name}, err
		}
		break
	}
	return Revision{}, fmt.Errorf("the Git ref %s is corrupt", name)
}

const hexLength = 2 * len(plumbing.ZeroHash)

func (r *Repository) readRawRef(name string) (string, error) {
	dir := r.commonDir
	if isPseudoRef(name) {
		dir = r.dir
	} else if !strings.HasPrefix(name, "refs/") || plumbing.ReferenceName(name).Validate() != nil {
		return "", nil //nolint:nilerr // No ref has such a name.
	}
	content, err := readOptional(filepath.Join(dir, name))
	if err != nil || content != nil {
		return strings.TrimSpace(string(content)), err
	}
	packed, err := r.packedRefs()
	if end := strings.Index(packed, " "+name+"\n"); end >= hexLength {
		return packed[end-hexLength : end], nil
	}
	return "", err
}

func isPseudoRef(name string) bool {
	return name == "HEAD" || name == "FETCH_HEAD" || name == "ORIG_HEAD" || name == "MERGE_HEAD"
}

// peelTags follows annotated tags.
func (r *Repository) peelTags(id plumbing.Hash) (plumbing.Hash, error) {
	const maxTags = 10
	for range maxTags {
		o, err := r.readObject(id, 0)
		if err != nil || o.kind == plumbing.CommitObject {
			return id, err
		}
		target, isTag := bytes.CutPrefix(o.content, []byte("object "))
		if o.kind != plumbing.TagObject || !isTag || len(target) < hexLength {
			break
		}
		id = plumbing.NewHash(string(target[:hexLength]))
	}
	return id, fmt.Errorf("%s is not a commit", id)
}

// Resolve resolves expression: a ref or commit ID followed by any "~N" and "^N". A ref takes precedence over
// an abbreviated ID, and a short branch name also matches a remote-tracking branch.
func (r *Repository) Resolve(expression string) (Revision, error) {
	name, steps := expression, ""
	if i := strings.IndexAny(expression, "~^"); i >= 0 {
		name, steps = expression[:i], expression[i:]
	}
	if name == "@" {
		name = "HEAD"
	}
	refs := []string{name, "refs/" + name, "refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
	for _, remote := range r.Config.Remotes() {
		refs = append(refs, "refs/remotes/"+remote.Name+"/"+strings.TrimPrefix(name, "refs/heads/"))
	}
	revision, err := r.Lookup(name, refs...)
	if err != nil || steps == "" {
		return revision, err
	}
	commit, err := r.resolveAncestor(revision.Commit, strings.NewReplacer("^{commit}", "", "^{}", "").Replace(steps))
	return Revision{Commit: commit}, err
}

// Lookup returns the first of refs that exists, else the commit whose id is, or starts with, id.
func (r *Repository) Lookup(id string, refs ...string) (Revision, error) {
	if !plumbing.IsHash(id) {
		for _, ref := range refs {
			if revision, err := r.ReadRef(ref); err != nil || !revision.Commit.IsZero() {
				return revision, err
			}
		}
	}
	const minPrefixLength = 4
	if id = strings.ToLower(id); len(id) < minPrefixLength || len(id) > hexLength || strings.Trim(id, "0123456789abcdef") != "" {
		return Revision{}, ErrUnknownRevision
	}
	candidates, err := r.findByPrefix(id)
	if err != nil {
		return Revision{}, err
	}
	var found Revision
	for _, candidate := range candidates {
		if commit, err := r.peelTags(candidate); err == nil && commit != found.Commit {
			if !found.Commit.IsZero() {
				return Revision{}, errors.New("the abbreviated commit ID is ambiguous: use more digits")
			}
			found.Commit = commit
		}
	}
	if found.Commit.IsZero() {
		return found, ErrUnknownRevision
	}
	return found, nil
}

func (r *Repository) resolveAncestor(id plumbing.Hash, steps string) (plumbing.Hash, error) {
	for steps != "" {
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		n := 1
		var err error
		if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
			n, err = strconv.Atoi(digits)
		}
		if err != nil || operator != '~' && operator != '^' {
			return id, errors.New("only ~N and ^N may follow a name")
		}
		generations, parent := n, 1
		if operator == '^' {
			generations, parent = min(n, 1), n
		}
		for range generations {
			parents, err := r.ReadParents(id)
			if err != nil {
				return id, err
			}
			if len(parents) < parent {
				return id, fmt.Errorf("commit %s has no such parent", id)
			}
			id = parents[parent-1]
		}
		steps = rest
	}
	return id, nil
}
