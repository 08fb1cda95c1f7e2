package evaluate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/executor"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// unusedSummaryLimit is how many summaries that a run did not use stay in the cache, beyond as many as it used.
const unusedSummaryLimit = 4096

// SummaryCache stores summaries by plan. It is safe for concurrent use. All summaries of a repository
// share one cache entry, so that a warm run reads one file. Each line of the
// entry is a plan's key, then its summary as JSON; the most recently used come first.
type SummaryCache struct {
	// store is nil where the render cache is off.
	store *cache.Store
	key   string

	mu sync.Mutex
	// stored has the lines of the entry, and storedByKey their JSON.
	stored      [][]byte
	storedByKey map[string][]byte
	used        map[string]Summary
	// added has the lines for summaries that the entry is missing.
	added [][]byte
}

const planKeyLength = 2 * sha256.Size

// OpenSummaryCache reads the entry of the repository that repositoryID identifies. store may be nil.
func OpenSummaryCache(store *cache.Store, repositoryID string) *SummaryCache {
	c := &SummaryCache{used: map[string]Summary{}}
	if store == nil || executor.GetBuildID() == "" {
		return c
	}
	sum := sha256.Sum256([]byte(executor.GetBuildID() + repositoryID))
	c.store, c.key = store, hex.EncodeToString(sum[:])
	content, _ := store.Get(cache.Summaries, c.key)
	c.storedByKey = make(map[string][]byte, bytes.Count(content, []byte("\n")))
	for line := range bytes.Lines(content) {
		if len(line) > planKeyLength {
			c.stored, c.storedByKey[string(line[:planKeyLength])] = append(c.stored, line), line[planKeyLength:]
		}
	}
	return c
}

// Get returns the summary of plan, if it is known.
func (c *SummaryCache) Get(plan *render.Plan) (Summary, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	summary, found := c.used[plan.Key]
	if encoded := c.storedByKey[plan.Key]; !found && encoded != nil && (string(encoded) == "{}\n" || json.Unmarshal(encoded, &summary) == nil) {
		c.used[plan.Key], found = summary, true
	}
	return summary, found
}

// Put stores the summary of plan. A failure may be transient, and a plan
// with unlisted inputs may render differently, so neither outlives the run.
func (c *SummaryCache) Put(plan *render.Plan, summary Summary) {
	encoded, err := json.Marshal(summary)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.used[plan.Key]; !known && err == nil && !summary.Failed && plan.Unlisted == "" {
		c.added = append(c.added, append(append([]byte(plan.Key), encoded...), '\n'))
	}
	c.used[plan.Key] = summary
}

// Save rewrites the entry if the run added to it.
func (c *SummaryCache) Save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.store == nil || len(c.added) == 0 {
		return
	}
	lines, unused := c.added, [][]byte{}
	for _, line := range c.stored {
		if _, isUsed := c.used[string(line[:planKeyLength])]; isUsed {
			lines = append(lines, line)
		} else if len(unused) < len(c.used)+unusedSummaryLimit {
			unused = append(unused, line)
		}
	}
	_ = c.store.Put(cache.Summaries, c.key, bytes.Join(append(lines, unused...), nil)) // A full or read-only disk costs only time.
}
