package images

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Change is one image added, removed or replaced, with every Application where that happens.
type Change struct {
	Repository string `json:"repository"`
	// Change is "added", "removed" or "modified".
	Change string    `json:"change"`
	Old    Reference `json:"old,omitzero"`
	New    Reference `json:"new,omitzero"`
	// Major and Downgrade are set only where both tags are versions.
	Major        bool     `json:"major,omitzero"`
	Downgrade    bool     `json:"downgrade,omitzero"`
	Applications []string `json:"applications"`
	// Uses are those of the new image or, if there is none, of the old.
	Uses []Use `json:"uses"`
}

// Unknown is an Application, an ApplicationSet or a root whose images cannot be compared.
type Unknown struct {
	Environment string `json:"environment,omitzero"`
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Error       string `json:"error"`
}

// Difference contains the image changes between two fleets.
type Difference struct {
	Changes []Change `json:"changes"`
	// Failed lists the objects that do not render on the new side or may hide a change. NotChecked lists those that
	// were skipped, or fail on both sides with equal inputs.
	Failed      []Unknown          `json:"failed"`
	NotChecked  []Unknown          `json:"notChecked"`
	Unreached   []fleet.Unreached  `json:"unreached"`
	Diagnostics []fleet.Diagnostic `json:"diagnostics"`
	// Compared counts the Applications whose images are known on both sides.
	Compared int           `json:"compared"`
	Old      pair.Revision `json:"old"`
	New      pair.Revision `json:"new"`
}

// Diff compares two streams or, if before is nil, the sides of the paired stream after.
func Diff(before, after fleet.Source) (*Difference, error) {
	d, p := new(Difference), referenceParser{}
	changes := map[[2]Reference][]Use{}
	overview, err := pair.Walk(before, after, func(appPair pair.Pair) error {
		app := appPair.Latest()
		if d.addIfUnknown(appPair.State, Unknown{app.Environment, app.Kind(), app.ID().String(), appPair.Reason}) {
			return nil
		}
		if !appPair.UsesBaselineConfiguration {
			d.Compared++
		}
		if appPair.Old != nil && appPair.Old.External {
			d.addIfUnknown(pair.Unknown, Unknown{app.Environment, app.Kind(), app.ID().String(), pair.DescribeUnknownBaseline(appPair.Old.Error)})
		} else if appPair.Old != nil && appPair.Old.Status != fleet.Pass && appPair.Old.Status != fleet.Unchanged {
			d.addIfUnknown(pair.NotChecked, Unknown{app.Environment, app.Kind(), app.ID().String(), "its old images are unknown: " + appPair.Old.Error})
		}
		if appPair.Old != nil && appPair.New != nil && slices.EqualFunc(appPair.Old.Manifests, appPair.New.Manifests, equalBytes) {
			return nil
		}
		oldImages, errOld := p.extract(appPair.Old)
		newImages, errNew := p.extract(appPair.New)
		matchImages(oldImages, newImages, func(from, to Reference, use Use) {
			changes[[2]Reference{from, to}] = append(changes[[2]Reference{from, to}], use)
		})
		return cmp.Or(errOld, errNew)
	})
	if err != nil {
		return nil, err
	}

	for _, problem := range overview.Problems {
		d.addIfUnknown(problem.State, Unknown{problem.Environment, problem.Kind, problem.Name, problem.Error})
	}
	for references, uses := range changes {
		d.Changes = append(d.Changes, newChange(references[0], references[1], uses))
	}
	slices.SortFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Old.rawImage, b.Old.rawImage), cmp.Compare(a.New.rawImage, b.New.rawImage))
	})
	for _, list := range [][]Unknown{d.Failed, d.NotChecked} {
		slices.SortStableFunc(list, func(a, b Unknown) int {
			return cmp.Or(cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
	}
	d.Unreached, d.Diagnostics, d.Old, d.New = overview.Unreached, overview.Diagnostics, pair.GetRevision(overview.Old), pair.GetRevision(overview.New)
	return d, nil
}

func equalBytes(a, b jsontext.Value) bool { return bytes.Equal(a, b) }

// addIfUnknown appends u to Failed or NotChecked if state prevents an image comparison, and reports whether it did.
func (d *Difference) addIfUnknown(state pair.State, u Unknown) bool {
	switch state {
	case pair.Failed, pair.Unknown:
		d.Failed = append(d.Failed, u)
	case pair.NotChecked:
		d.NotChecked = append(d.NotChecked, u)
	default:
		return false
	}
	return true
}

// matchImages calls report for each image change in one Application. An image is paired with one from the same
// repository in the same container or field, or else with an added or removed image from the same repository.
func matchImages(oldImages, newImages []occurrence, report func(from, to Reference, use Use)) {
	type slot struct {
		use        Use
		repository string
	}
	getSlot := func(s occurrence) slot {
		s.Environment = "" // The two sides may have different names for it.
		return slot{s.Use, s.Repository}
	}
	inOld, inNew, unmatched := map[string]bool{}, map[string]bool{}, map[slot][]int{}
	for i, s := range oldImages {
		inOld[s.rawImage], unmatched[getSlot(s)] = true, append(unmatched[getSlot(s)], i)
	}

	var added []occurrence
	paired := make([]bool, len(oldImages))
	for _, s := range newImages {
		inNew[s.rawImage] = true
		if queue := unmatched[getSlot(s)]; len(queue) > 0 {
			paired[queue[0]], unmatched[getSlot(s)] = true, queue[1:]
			if old := oldImages[queue[0]]; old.rawImage != s.rawImage {
				report(old.Reference, s.Reference, s.Use)
			}
		} else if !inOld[s.rawImage] {
			added = append(added, s)
		}
	}

	var removed []occurrence
	replaced := map[string]Reference{}
	for i, s := range oldImages {
		if !paired[i] && !inNew[s.rawImage] {
			removed, replaced[s.Repository] = append(removed, s), cmp.Or(replaced[s.Repository], s.Reference)
		}
	}
	hasReplacement := map[Reference]bool{}
	for _, s := range added {
		hasReplacement[replaced[s.Repository]] = true
		report(replaced[s.Repository], s.Reference, s.Use)
	}
	for _, s := range removed {
		if !hasReplacement[s.Reference] {
			report(s.Reference, Reference{}, s.Use)
		}
	}
}

func newChange(from, to Reference, uses []Use) Change {
	slices.SortStableFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Application, b.Application))
	})
	c := Change{Repository: cmp.Or(to.Repository, from.Repository), Change: "modified", Old: from, New: to, Applications: listApplications(uses), Uses: uses}
	switch {
	case from.Image == "":
		c.Change = "added"
	case to.Image == "":
		c.Change = "removed"
	default:
		c.Major, c.Downgrade = compareTags(from.Tag, to.Tag)
	}
	return c
}

// ListAddedImages returns the new images that are valid, sorted and each once.
func (d *Difference) ListAddedImages() []string {
	var added []string
	for _, c := range d.Changes {
		if c.New.Image != "" && c.New.GetUnusableReason() == "" {
			added = append(added, c.New.Image)
		}
	}
	slices.Sort(added)
	return slices.Compact(added)
}
