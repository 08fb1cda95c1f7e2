package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// listGrants returns a role's wildcard permissions, or the subjects that a binding grants cluster-admin to.
func listGrants(id fleet.Resource, root *object.Node) (found []string) {
	if id.Group != "rbac.authorization.k8s.io" {
		return nil
	}
	if root.GetString("roleRef", "kind") == "ClusterRole" && root.GetString("roleRef", "name") == "cluster-admin" {
		for _, subject := range root.GetItems("subjects") {
			found = append(found, "cluster-admin to "+subject.GetString("kind")+" "+fleet.Name{Namespace: subject.GetString("namespace"), Name: subject.GetString("name")}.String())
		}
	}
	for _, rule := range root.GetItems("rules") {
		targets := rule.GetStrings("nonResourceURLs")
		for _, group := range rule.GetStrings("apiGroups") {
			for _, resource := range rule.GetStrings("resources") {
				targets = append(targets, strings.TrimSuffix(resource+"."+group, "."))
			}
		}
		if names := rule.GetStrings("resourceNames"); len(names) > 0 {
			for i := range targets {
				targets[i] += " named " + strings.Join(names, " or ")
			}
		}
		for _, target := range targets {
			for _, verb := range rule.GetStrings("verbs") {
				if verb == "*" || strings.Contains(target, "*") {
					found = append(found, verb+" on "+target)
				}
			}
		}
	}
	return found
}

// listPrivileges returns the settings that give a resource's pods access to their node.
func listPrivileges(_ fleet.Resource, root *object.Node) (found []string) {
	pod := cmp.Or(root.Get("spec", "jobTemplate", "spec", "template", "spec"), root.Get("spec", "template", "spec"), root.Get("spec"))
	for _, field := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if pod.GetString(field) == "true" {
			found = append(found, field)
		}
	}
	for _, volume := range pod.GetItems("volumes") {
		if path := volume.GetString("hostPath", "path"); path != "" {
			found = append(found, "hostPath "+path)
		}
	}
	for _, container := range slices.Concat(pod.GetItems("containers"), pod.GetItems("initContainers"), pod.GetItems("ephemeralContainers")) {
		if container.GetString("securityContext", "privileged") == "true" {
			found = append(found, "privileged container "+container.GetString("name"))
		}
		for _, capability := range container.GetStrings("securityContext", "capabilities", "add") {
			switch strings.TrimPrefix(capability, "CAP_") {
			case "ALL", "SYS_ADMIN", "SYS_MODULE", "SYS_PTRACE", "NET_ADMIN":
				found = append(found, "capability "+capability+" in "+container.GetString("name"))
			}
		}
	}
	return found
}
