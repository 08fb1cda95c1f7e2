// Package risk detects changes that can delete data, fail a sync or increase privileges.
package risk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Class is a kind of risk, by which a pipeline can be gated.
type Class string

// The classes.
const (
	Deletion    Class = "deletion"
	Immutable   Class = "immutable"
	ScaleToZero Class = "scale-to-zero"
	RBAC        Class = "rbac"
	Privileged  Class = "privileged"
	Destination Class = "destination"
)

// ListClasses returns every class in descending order of severity.
func ListClasses() []Class {
	return []Class{Deletion, Destination, Immutable, ScaleToZero, RBAC, Privileged}
}

// Risk is one finding.
type Risk struct {
	Class    Class          `json:"class"`
	Resource fleet.Resource `json:"resource"`
	// Message follows the resource's name, as in "is scaled to zero".
	Message string `json:"message"`
	// Fate is the outcome of a risk of class Deletion.
	Fate DeletionOutcome `json:"fate,omitzero"`
}

// AssessContent returns the risks of applying after, the new version of the resource id. before or after is nil if
// the resource is absent on that side.
func AssessContent(id fleet.Resource, before, after *object.Node) []Risk {
	var risks []Risk
	addRisk := func(class Class, format string, found ...string) {
		if len(found) > 0 {
			risks = append(risks, Risk{Class: class, Resource: id, Message: object.SanitizeLine(fmt.Sprintf(format, strings.Join(found, ", ")))})
		}
	}
	if replicas := before.GetString("spec", "replicas"); before != nil && replicas != "0" && after.GetString("spec", "replicas") == "0" {
		addRisk(ScaleToZero, "is scaled %s", strings.TrimPrefix("from "+replicas+" to zero", "from  "))
	}
	addRisk(RBAC, "newly grants %s", listAdded(id, before, after, listGrants)...)
	addRisk(Privileged, "newly runs with %s", listAdded(id, before, after, listPrivileges)...)
	return risks
}

// listAdded returns the sorted items that list returns for after and not for before.
func listAdded(id fleet.Resource, before, after *object.Node, list func(fleet.Resource, *object.Node) []string) []string {
	oldItems, newItems := list(id, before), list(id, after)
	slices.Sort(oldItems)
	slices.Sort(newItems)
	return slices.DeleteFunc(slices.Compact(newItems), func(item string) bool {
		_, found := slices.BinarySearch(oldItems, item)
		return found
	})
}

// AssessDestination returns a Destination risk if before and after differ in cluster or namespace.
func AssessDestination(id fleet.Resource, before, after fleet.Destination) []Risk {
	if GetClusterName(before) == GetClusterName(after) && before.Namespace == after.Namespace {
		return nil
	}
	message := fmt.Sprintf("changes its destination from %s to %s", FormatDestination(before), FormatDestination(after))
	if GetClusterName(before) != GetClusterName(after) {
		message += ": what it deployed stays behind on the old cluster"
	}
	return []Risk{{Class: Destination, Resource: id, Message: object.SanitizeLine(message)}}
}

// GetClusterName returns the server URL or name of d's cluster. The local cluster is always "in-cluster".
func GetClusterName(d fleet.Destination) string {
	if server := strings.TrimSuffix(d.Server, "/"); server == "https://kubernetes.default.svc" {
		return "in-cluster"
	} else if server != "" {
		return server
	}
	return d.Name
}

// FormatDestination names a destination's cluster and namespace.
func FormatDestination(d fleet.Destination) string {
	return strings.TrimSuffix(GetClusterName(d)+"/"+d.Namespace, "/")
}

func formatGroupKind(id fleet.Resource) string { return id.Group + "/" + id.Kind }
