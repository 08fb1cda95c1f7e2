package outcome

import (
	"math/big"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// PodEffect says which outcomes of a resource replace its pods.
type PodEffect int

// The pod effects.
const (
	// NoPods is the effect for a resource that is not a running workload on both sides.
	NoPods PodEffect = iota
	RestartsIfRecreated
	RestartsIfApplied
)

// ComputePodEffect compares the pod templates of two versions of the resource id. Either may be nil.
func ComputePodEffect(id fleet.Resource, before, after *object.Node) PodEffect {
	workloads := []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "argoproj.io/Rollout", "apps.openshift.io/DeploymentConfig"}
	switch {
	case !slices.Contains(workloads, id.Group+"/"+id.Kind) || before == nil || after == nil || after.GetString("spec", "replicas") == "0":
		return NoPods
	case after.GetString("spec", "paused") == "true" || after.GetString("spec", "updateStrategy", "type") == "OnDelete" ||
		areEquivalent(before.Get("spec", "template"), after.Get("spec", "template"), false):
		return RestartsIfRecreated
	}
	return RestartsIfApplied
}

// RestartsPods reports whether the predicted outcome replaces the pods of r.
func (r *Resource) RestartsPods() bool {
	return r.Outcome == Recreated && r.PodEffect != NoPods || r.Outcome == Updated && r.PodEffect == RestartsIfApplied
}

// areEquivalent compares two parts of a pod template as the workload controllers do: a null or empty field equals
// a missing one, and quantities are compared by value.
func areEquivalent(a, b *object.Node, isQuantity bool) bool {
	switch {
	case a.Is(object.List) && b.Is(object.List):
		return slices.EqualFunc(a.Items, b.Items, func(x, y *object.Node) bool { return areEquivalent(x, y, false) })
	case a.Is(object.Map) && b.Is(object.Map):
		isEqual, hasQuantities := true, a.Key == "limits" || a.Key == "requests" || a.Key == "overhead"
		object.VisitFields(a, b, func(key string, x, y *object.Node) {
			isEqual = isEqual && areEquivalent(x, y, hasQuantities || key == "sizeLimit" || key == "divisor")
		})
		return isEqual
	case isQuantity:
		if x, y := parseQuantity(a.GetString()), parseQuantity(b.GetString()); x != nil && y != nil {
			return x.Cmp(y) == 0
		}
	}
	return a.GetString() == b.GetString() && len(a.GetItems())+len(b.GetItems()) == 0
}

// parseQuantity returns the value of a Kubernetes quantity, or nil if text is not one.
func parseQuantity(text string) *big.Rat {
	const maxExponentLength = len("e-18")
	number, suffix := text, ""
	if index := strings.IndexFunc(text, func(c rune) bool { return !strings.ContainsRune("+-.0123456789", c) }); index >= 0 {
		number, suffix = text[:index], text[index:]
	}
	binaryIndex := slices.Index([]string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}, suffix)
	exponent, isDecimal := map[string]string{"n": "e-9", "u": "e-6", "m": "e-3", "": "", "k": "e3", "M": "e6", "G": "e9", "T": "e12", "P": "e15", "E": "e18"}[suffix]
	if !isDecimal && binaryIndex < 0 {
		if exponent = strings.ToLower(suffix); exponent[0] != 'e' || len(exponent) > maxExponentLength {
			return nil
		}
	}
	value, ok := new(big.Rat).SetString(number + exponent)
	if !ok {
		return nil
	}
	return value.Mul(value, new(big.Rat).SetInt64(1<<(10*(binaryIndex+1))))
}
