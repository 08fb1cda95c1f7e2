package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// markChanged sets the reasons of each pair whose sides may render differently. An Application's output depends only on its
// resource, the keys of its sources, the settings, and the CRDs that give scopes and APIs.
func markChanged(ctx context.Context, pairs []*applicationPair) {
	parallel.Map(pairs, func(u *applicationPair) struct{} {
		env := u.environment
		u.reasons = u.describeDifferences()
		switch {
		case len(u.base.apps) == 0 || len(u.head.apps) == 0:
		case !env.hasSameSettings():
			u.reasons = append(u.reasons, "the settings or versions of the environment changed")
		case len(u.reasons) == 0 && !slices.EqualFunc(u.base.apps, u.head.apps, func(before, after *discover.Application) bool {
			return env.base.DescribeCRDUse(ctx, before) == env.head.DescribeCRDUse(ctx, after)
		}):
			u.reasons = []string{"a CRD that it uses changed"}
		}
		return struct{}{}
	})
}

// describeDifferences lists the differences between the resources and inputs of the two sides.
func (u *applicationPair) describeDifferences() []string {
	switch before, after := len(u.base.apps), len(u.head.apps); {
	case before == 0:
		return []string{"it is new"}
	case after == 0:
		return []string{"it is removed"}
	case before != after:
		return []string{fmt.Sprintf("%d Applications had this name, and %d have it now", before, after)}
	}
	var reasons []string
	for i, after := range u.head.apps {
		before := u.base.apps[i]
		for _, why := range slices.Compact([]string{before.GetUntrackedInputsReason(), after.GetUntrackedInputsReason()}) {
			if why != "" {
				reasons = append(reasons, "its inputs cannot be listed: "+why)
			}
		}
		if before.Key == after.Key {
			continue
		}
		found := describeChangedInputs(before.Inputs, after.Inputs)
		if !bytes.Equal(before.JSON, after.JSON) {
			found = slices.Insert(found, 0, "the Application changed")
		}
		if len(found) == 0 {
			found = []string{"the revision that it reads, or a setting, changed"}
		}
		reasons = append(reasons, found...)
	}
	return reasons
}

// describeChangedInputs names the files that only one plan read, or that differ between the two.
func describeChangedInputs(before, after *input.ReadSet) []string {
	old, current := indexDigests(before), indexDigests(after)
	both := maps.Clone(old)
	maps.Copy(both, current)
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		was, had := old[name]
		is, has := current[name]
		switch {
		case !had:
			reasons = append(reasons, name+" is a new input")
		case !has:
			reasons = append(reasons, name+" is no longer an input")
		case was != is:
			reasons = append(reasons, name+" changed")
		}
	}
	return reasons
}

func indexDigests(list *input.ReadSet) map[string]tree.Digest {
	files := map[string]tree.Digest{}
	for read := range input.IterateReads(list) {
		switch {
		case read.Digest == tree.Digest{}:
		case read.From != nil && read.From.URL != "":
			files[read.Name+" in "+read.From.URL] = read.Digest
		default:
			files[read.Name] = read.Digest
		}
	}
	return files
}
