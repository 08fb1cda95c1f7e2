package rendercmd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/table"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

const cacheHelp = `Examples:
  kubectl drydock-render cache list
  kubectl drydock-render cache prune --older-than 30d --max-size 500Mi --dry-run
  kubectl drydock-render cache delete 3fa9c1d2e07b`

// shortKeyLength is the number of key characters that the table shows.
const shortKeyLength = 12

// cacheFlags contains the flags of the cache commands.
type cacheFlags struct {
	format      string
	olderThan   time.Duration
	maxSize     int64
	all, dryRun bool
}

func newCacheCommand() *cli.Command {
	f := &cacheFlags{format: "table"}
	format := cli.OutputFlag(&f.format, "table", document.JSON, document.YAML)
	dryRun := cli.BoolFlag("dry-run", "list what would be removed, and remove nothing", &f.dryRun)
	rendererFlags := []string{"cache-dir", "offline"} // These commands fetch nothing, and a script may pass --offline to all.
	return &cli.Command{
		Name: "cache", Summary: "inspect the cache, or remove entries", Help: cacheHelp, Arguments: "path|list|prune|delete", RendererFlags: rendererFlags,
		Subcommands: []*cli.Command{{
			Name: "path", Summary: "print the cache's directory", RendererFlags: rendererFlags,
			Run: func(_ context.Context, invocation *cli.Invocation) error {
				dir := cache.Open(invocation.Request.CacheDir).Dir()
				if dir == "" {
					return errors.New("there is no default cache directory: set HOME, or give --cache-dir")
				}
				_, err := fmt.Println(dir)
				return err
			},
		}, {
			Name: "list", Summary: "list the entries", RendererFlags: rendererFlags, Flags: []cli.Flag{format},
			Run: func(_ context.Context, invocation *cli.Invocation) error {
				entries, err := cache.Open(invocation.Request.CacheDir).List()
				if err != nil {
					return err
				}
				return f.printEntries(entries)
			},
		}, {
			Name: "prune", Summary: "remove entries by age or size", RendererFlags: rendererFlags,
			Flags: []cli.Flag{format, dryRun,
				cli.DurationFlag("older-than", "remove what was last used more than `AGE` ago, as in 12h or 30d", &f.olderThan),
				cli.SizeFlag("max-size", "keep only the most recently used entries that fit in `SIZE`, as in 500Mi or 2G", &f.maxSize),
			},
			Run: f.newRemoveAction(f.selectStale),
		}, {
			Name: "delete", Summary: "remove entries by key", Arguments: "[KEY...]", MaxArguments: math.MaxInt, RendererFlags: rendererFlags,
			Flags: []cli.Flag{format, dryRun, cli.BoolFlag("all", "remove every entry", &f.all)},
			Run:   f.newRemoveAction(f.selectByKey),
		}},
	}
}

// newRemoveAction returns a Run function that removes the cache entries returned by selectEntries.
func (f *cacheFlags) newRemoveAction(selectEntries func(entries []cache.Entry, arguments []string) ([]cache.Entry, error)) func(context.Context, *cli.Invocation) error {
	return func(_ context.Context, invocation *cli.Invocation) error {
		store := cache.Open(invocation.Request.CacheDir)
		entries, err := store.List()
		if err == nil {
			entries, err = selectEntries(entries, invocation.Arguments)
		}
		if err != nil {
			return err
		}
		verb, size := "Would remove", int64(0)
		if !f.dryRun {
			verb = "Removed"
		}
		for _, entry := range entries {
			if size += entry.Size; f.dryRun {
				continue
			}
			if err := store.Remove(entry); err != nil {
				return err
			}
		}
		defer cli.Notef("%s %s (%s).", verb, textutil.FormatCount(len(entries), "file"), textutil.FormatCount(int(size), "byte"))
		return f.printEntries(entries)
	}
}

func (f *cacheFlags) selectStale(entries []cache.Entry, _ []string) ([]cache.Entry, error) {
	if f.olderThan == 0 && f.maxSize == 0 {
		return nil, errors.New("prune requires --older-than or --max-size")
	}
	before, limit := time.Time{}, int64(math.MaxInt64)
	if f.olderThan != 0 {
		before = time.Now().Add(-f.olderThan)
	}
	if f.maxSize != 0 {
		limit = f.maxSize
	}
	return cache.SelectStale(entries, before, limit), nil
}

func (f *cacheFlags) selectByKey(entries []cache.Entry, keys []string) ([]cache.Entry, error) {
	if f.all == (len(keys) > 0) {
		return nil, errors.New("give either keys from `kubectl drydock-render cache list`, or --all")
	}
	if f.all {
		return entries, nil
	}
	var selected []cache.Entry
	for _, key := range keys {
		matches := slices.DeleteFunc(slices.Clone(entries), func(e cache.Entry) bool {
			return e.Key != key && (len(key) < shortKeyLength || !strings.HasPrefix(e.Key, key))
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("the cache has no entry with the key %q", key)
		}
		selected = append(selected, matches...)
	}
	return selected, nil
}

func (f *cacheFlags) printEntries(entries []cache.Entry) error {
	if f.format != "table" {
		return document.Write(os.Stdout, f.format, map[string][]cache.Entry{"entries": entries})
	}
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{e.Area.String(), e.Key[:min(shortKeyLength, len(e.Key))], strconv.FormatInt(e.Size, 10), e.LastUsed.UTC().Format(time.RFC3339), e.Label})
	}
	return table.Write(os.Stdout, []string{"AREA", "KEY", "BYTES", "USED", "SOURCE"}, rows)
}
