package images

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Image is a reference and where the fleet uses it.
type Image struct {
	Reference
	// Applications are "namespace/name", with the environment in brackets if it has a name.
	Applications []string `json:"applications"`
	Uses         []Use    `json:"uses"`
}

// Inventory is a [fleet.Sink] that collects the images of the new side of a stream.
type Inventory struct {
	parser referenceParser
	uses   map[Reference][]Use
}

// NewInventory returns an empty Inventory.
func NewInventory() *Inventory {
	return &Inventory{parser: referenceParser{}, uses: map[Reference][]Use{}}
}

// Write implements [fleet.Sink].
func (v *Inventory) Write(record fleet.Record) error {
	app, ok := record.(*fleet.Application)
	if !ok || app.Side != fleet.Head {
		return nil
	}
	if app.Status == fleet.Unchanged {
		return errors.New("the stream is missing the manifests of unchanged Applications: render it without a baseline or with --changed-only=false, or give it to `kubectl drydock-images diff`")
	}
	found, err := v.parser.extract(app)
	for _, s := range found {
		v.uses[s.Reference] = append(v.uses[s.Reference], s.Use)
	}
	return err
}

// Images returns what was collected, sorted.
func (v *Inventory) Images() []Image {
	var list []Image
	for _, r := range slices.SortedFunc(maps.Keys(v.uses), func(a, b Reference) int { return cmp.Compare(a.rawImage, b.rawImage) }) {
		list = append(list, Image{r, listApplications(v.uses[r]), v.uses[r]})
	}
	return list
}

func listApplications(uses []Use) []string {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = fleet.Name{Name: use.Application}.FormatWithEnvironment(use.Environment)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
