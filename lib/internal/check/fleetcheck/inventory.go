package fleetcheck

import (
	"context"
	"hash/maphash"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// inventory lists the identities of the resources that one Application deploys.
type inventory struct {
	*discover.Application
	Resource   *v1alpha1.Application
	clusterID  string
	isRendered bool
	// resources identifies every manifest, and managed those that Argo CD keeps in sync.
	resources []fleet.Resource
	managed   []managedResource
}

// managedResource is a resource that an Application keeps in sync.
type managedResource struct {
	fleet.Resource
	// contentHash is set only for a CRD, which has no tracking ID, so identical copies do not conflict.
	contentHash uint64
}

// InventoryIndex caches the inventory of each Application of one run. It is safe for concurrent use.
type InventoryIndex struct {
	seed        maphash.Seed
	inventories memo.Map[*discover.Application, *inventory]
}

// NewInventoryIndex returns an empty InventoryIndex.
func NewInventoryIndex() *InventoryIndex {
	return &InventoryIndex{seed: maphash.MakeSeed()}
}

// RecordApplication caches the inventory of s, so that [InventoryIndex.CheckFleet] need not render it again. It returns no findings.
func (index *InventoryIndex) RecordApplication(_ context.Context, s check.Subject) []fleet.Diagnostic {
	index.getInventory(s.Application, func(*discover.Application) check.Subject { return s })
	return nil
}

// CheckFleet reports resources that have several owners, and ignore rules that match no resource.
func (index *InventoryIndex) CheckFleet(_ context.Context, f *evaluate.Fleet, getSubject func(*discover.Application) check.Subject) []fleet.Diagnostic {
	inventories := parallel.Map(f.Applications, func(app *discover.Application) *inventory { return index.getInventory(app, getSubject) })
	return append(checkSharedResources(inventories), checkUnusedIgnoreRules(inventories)...)
}

func (index *InventoryIndex) getInventory(app *discover.Application, getSubject func(*discover.Application) check.Subject) *inventory {
	inv, _ := index.inventories.Do(app, func() (*inventory, error) { return index.buildInventory(getSubject(app)), nil })
	return inv
}

func (index *InventoryIndex) buildInventory(s check.Subject) *inventory {
	inv := &inventory{Application: s.Application, Resource: s.Resource, clusterID: s.Fleet.GetCluster(s.Application).ID(), isRendered: s.IsRendered}
	for _, m := range s.Manifests {
		inv.resources = append(inv.resources, diffrules.Identify(m))
	}
	for _, m := range diffrules.FilterIncluded(s.Resource, s.Fleet.Settings, s.Manifests) {
		if m.Name == "" || syncoptions.GetRole(m) != syncoptions.Managed {
			continue
		}
		resource := managedResource{Resource: diffrules.Identify(m)}
		if m.IsCRD() {
			resource.contentHash = maphash.Bytes(index.seed, m.JSON)
		}
		inv.managed = append(inv.managed, resource)
	}
	return inv
}

func (i *inventory) attributeFinding(finding fleet.Diagnostic) fleet.Diagnostic {
	finding.Application = i.String()
	return finding
}
