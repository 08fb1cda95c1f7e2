package risk_test

import (
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

func parseManifest(t *testing.T, text string) *object.Node {
	t.Helper()
	n, err := object.Parse([]byte(text))
	if err != nil && text != "" {
		t.Fatal(err)
	}
	return n
}

func TestRisksOfAChange(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/"
	const wildcard = `{"apiGroups":[""],"resources":["pods"],"verbs":["*"]}`
	for _, c := range []struct{ kind, before, after, expected string }{
		{"apps/Deployment", `{"spec":{"replicas":3}}`, `{"spec":{"replicas":0}}`, "is scaled from 3 to zero"},
		{"apps/Deployment", `{}`, `{"spec":{"replicas":0}}`, "is scaled to zero"},
		{"apps/Deployment", ``, `{"spec":{"replicas":0}}`, ""},
		{rbac + "Role", ``, `{"rules":[` + wildcard + `]}`, "newly grants * on pods"},
		{rbac + "Role", `{"rules":[` + wildcard + `]}`, `{"rules":[{"apiGroups":["apps"],"resources":["*"],"verbs":["get"]},` + wildcard + `]}`, "newly grants get on *.apps"},
		{rbac + "ClusterRoleBinding", ``, `{"roleRef":{"kind":"ClusterRole","name":"cluster-admin"},"subjects":[{"kind":"Group","name":"dev"}]}`, "newly grants cluster-admin to Group dev"},
		{"batch/CronJob", `{}`, `{"spec":{"jobTemplate":{"spec":{"template":{"spec":{"hostPID":true,"initContainers":[{"name":"a","securityContext":{"privileged":true}}]}}}}}}`, "newly runs with hostPID, privileged container a"},
		{"/Pod", `{"spec":{"hostNetwork":true}}`, `{"spec":{"hostNetwork":true,"a":1}}`, ""},
		{"/ConfigMap", `{}`, ``, ""},
	} {
		var actual []string
		group, kind, _ := strings.Cut(c.kind, "/")
		for _, found := range risk.AssessContent(fleet.Resource{Group: group, Kind: kind}, parseManifest(t, c.before), parseManifest(t, c.after)) {
			actual = append(actual, found.Message)
		}
		if strings.Join(actual, "; ") != c.expected {
			t.Errorf("%s %s → %s: actual %q, expected %q", c.kind, c.before, c.after, actual, c.expected)
		}
	}
}

func TestInClusterAliasIsNotADestinationChange(t *testing.T) {
	ownOptions := fleet.Destination{Server: "https://kubernetes.default.svc", Namespace: "a"}
	if actual := risk.AssessDestination(fleet.Resource{}, ownOptions, fleet.Destination{Name: "in-cluster", Namespace: "a"}); actual != nil {
		t.Errorf("actual %+v", actual)
	}
	if actual := risk.AssessDestination(fleet.Resource{}, ownOptions, fleet.Destination{Name: "in-cluster", Namespace: "b"}); len(actual) != 1 || actual[0].Message != "changes its destination from in-cluster/a to in-cluster/b" {
		t.Errorf("actual %+v", actual)
	}
}
