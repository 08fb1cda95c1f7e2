package fleetcheck

import (
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

type resourceKey struct {
	clusterID string
	fleet.Resource
}

type owner struct {
	name        fleet.Name
	contentHash uint64
}

// checkSharedResources returns one finding per Application and group of other Applications that deploy the same resources.
func checkSharedResources(inventories []*inventory) (findings []fleet.Diagnostic) {
	owners := map[resourceKey][]owner{}
	for _, inv := range inventories {
		if inv.clusterID == "" {
			continue
		}
		for _, resource := range inv.managed {
			key := resourceKey{inv.clusterID, resource.Resource}
			owners[key] = append(owners[key], owner{inv.Name, resource.contentHash})
		}
	}
	for _, inv := range inventories {
		var ownerGroups []string
		sharedByOwners, hasTrackingID := map[string][]string{}, map[string]bool{}
		for _, resource := range inv.managed {
			otherOwners := formatConflictingOwners(owner{inv.Name, resource.contentHash}, owners[resourceKey{inv.clusterID, resource.Resource}])
			if otherOwners == "" {
				continue
			}
			if sharedByOwners[otherOwners] == nil {
				ownerGroups = append(ownerGroups, otherOwners)
			}
			sharedByOwners[otherOwners] = append(sharedByOwners[otherOwners], resource.String())
			hasTrackingID[otherOwners] = hasTrackingID[otherOwners] || resource.contentHash == 0
		}
		for _, otherOwners := range ownerGroups {
			finding := fleet.CodeSharedResource.Newf("%s: also deployed to %s by %s", textutil.JoinTruncated(sharedByOwners[otherOwners], maxListedNames), inv.clusterID, otherOwners)
			if hasTrackingID[otherOwners] && syncoptions.GetOptions(inv.Resource).HasOption("FailOnSharedResource=true") {
				finding.Severity = fleet.Error
			}
			findings = append(findings, inv.attributeFinding(finding))
		}
	}
	return findings
}

// formatConflictingOwners lists the owners whose sync would overwrite that of current. It skips owners with the same name, since only one can exist.
func formatConflictingOwners(current owner, owners []owner) string {
	var names []string
	count := 0
	for _, other := range owners {
		if other.name != current.name && (current.contentHash == 0 || other.contentHash != current.contentHash) {
			if count++; count <= maxListedNames {
				names = append(names, other.name.String())
			}
		}
	}
	return textutil.JoinWithRemainder(names, count)
}
