package input

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Sources resolves URLs to content for one side of a diff. Calls with equal arguments return the same pointer.
type Sources interface {
	// Repository returns a Git repository, or the artifact that an oci:// URL names.
	Repository(ctx context.Context, url, revision string) (*tree.Snapshot, error)
	// Chart returns a chart from an HTTP(S) repository or an OCI registry (no
	// scheme, or oci://), unpacked, with Chart.yaml at the root. Version may be a range.
	Chart(ctx context.Context, url, name, version string, passCredentials bool) (*tree.Snapshot, error)
	// Download returns the body of an HTTP(S) URL.
	Download(ctx context.Context, url string) ([]byte, error)
}

// PlanCache stores the results that the plans of one side of a diff share. It is safe for concurrent use.
type PlanCache struct {
	sources Sources
	shared  memo.Map[sharedKey, sharedResult]
}

// NewPlanCache returns an empty PlanCache.
func NewPlanCache(sources Sources) *PlanCache {
	return &PlanCache{sources: sources}
}

// NewReadSet returns an empty ReadSet for one plan.
func (s *PlanCache) NewReadSet() *ReadSet {
	return &ReadSet{cache: s}
}

// ReadSet records the paths that one plan read. It is not safe for concurrent use.
type ReadSet struct {
	cache    *PlanCache
	reads    []Read
	warnings []fleet.Diagnostic
	// sharedSets are the ReadSets of the shared results that the plan used.
	sharedSets []*ReadSet
	// unavailable is true if the plan failed to obtain an input from outside the repository.
	// It is atomic because a File may be read after planning.
	unavailable atomic.Bool
}

// Read is one path that a plan depended on.
type Read struct {
	// From is nil for a download, whose Name is its URL.
	From *tree.Snapshot
	Name string
	Kind tree.Kind
	// Digest is set for a symlink, and for a file whose content matters.
	Digest tree.Digest
	// Auxiliary marks a chart file that Helm loads but that only a template's .Files can use.
	Auxiliary bool
}

// View returns a View of snapshot that records its reads in l.
func (l *ReadSet) View(snapshot *tree.Snapshot) View {
	return View{l, snapshot}
}

// Repository calls [Sources.Repository] and returns a View of the result.
func (l *ReadSet) Repository(ctx context.Context, url, revision string) (View, error) {
	snapshot, err := l.cache.sources.Repository(ctx, url, revision)
	if err != nil {
		l.MarkUnavailable()
	}
	return l.View(snapshot), err
}

// Chart calls [Sources.Chart] and returns a View of the result.
func (l *ReadSet) Chart(ctx context.Context, url, name, version string, passCredentials bool) (View, error) {
	snapshot, err := l.cache.sources.Chart(ctx, url, name, version, passCredentials)
	if err != nil {
		l.MarkUnavailable()
	}
	return l.View(snapshot), err
}

// Download calls [Sources.Download] and returns the body as a File.
func (l *ReadSet) Download(ctx context.Context, url string) (File, error) {
	content, err := l.cache.sources.Download(ctx, url)
	if err != nil {
		l.MarkUnavailable()
		return File{}, err
	}
	file := NewInlineFile(url, content)
	l.reads = append(l.reads, Read{Name: url, Kind: tree.File, Digest: file.Digest})
	return file, nil
}

// MarkUnavailable records that the plan needs a source that cannot be fetched, or an executable or a service that is not permitted.
func (l *ReadSet) MarkUnavailable() {
	l.unavailable.Store(true)
}

// HasUnavailable reports whether a fetch failed, or MarkUnavailable was called.
func (l *ReadSet) HasUnavailable() bool {
	return !l.visit(map[*ReadSet]bool{}, func(subset *ReadSet) bool { return !subset.unavailable.Load() })
}

// Warn records a non-fatal diagnostic.
func (l *ReadSet) Warn(d fleet.Diagnostic) {
	l.warnings = append(l.warnings, d)
}

// Warnings returns what Warn recorded.
func (l *ReadSet) Warnings() []fleet.Diagnostic {
	var all []fleet.Diagnostic
	l.visit(map[*ReadSet]bool{}, func(subset *ReadSet) bool {
		all = append(all, subset.warnings...)
		return true
	})
	return all
}

// IterateReads yields the reads of lists in a deterministic order, and visits each shared set once.
func IterateReads(lists ...*ReadSet) iter.Seq[Read] {
	return func(yield func(Read) bool) {
		combined := ReadSet{sharedSets: lists}
		combined.visit(map[*ReadSet]bool{}, func(subset *ReadSet) bool {
			for _, read := range subset.reads {
				if !yield(read) {
					return false
				}
			}
			return true
		})
	}
}

func (l *ReadSet) visit(seen map[*ReadSet]bool, callback func(*ReadSet) bool) bool {
	if seen[l] {
		return true
	}
	seen[l] = true
	if !callback(l) {
		return false
	}
	for _, subset := range l.sharedSets {
		if !subset.visit(seen, callback) {
			return false
		}
	}
	return true
}

type sharedKey struct {
	snapshot *tree.Snapshot
	key      any
}

type sharedResult struct {
	value   any
	readSet *ReadSet
}

// ComputeShared memoizes compute by snapshot and key, and adds its reads to the ReadSet of every caller. Keys of different types never
// collide. compute must read only through its View argument. It deadlocks if it depends on its own key, directly or through another
// goroutine.
func ComputeShared[K comparable, V any](v View, key K, compute func(View) (V, error)) (V, error) {
	cache := v.ReadSet.cache
	result, err := cache.shared.Do(sharedKey{v.Snapshot, key}, func() (sharedResult, error) {
		readSet := cache.NewReadSet()
		value, err := compute(readSet.View(v.Snapshot))
		return sharedResult{value, readSet}, err
	})
	v.ReadSet.sharedSets = append(v.ReadSet.sharedSets, result.readSet)
	value, _ := result.value.(V)
	return value, err
}
