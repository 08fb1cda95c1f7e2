package diff_test

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

type recordSource []fleet.Record

func (s *recordSource) Read() (fleet.Record, error) {
	if len(*s) == 0 {
		return nil, io.EOF
	}
	first := (*s)[0]
	*s = (*s)[1:]
	return first, nil
}

var claimID = fleet.Resource{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}

func newClaim(class, options string) jsontext.Value {
	return fmt.Appendf(nil, `{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"annotations":{"argocd.argoproj.io/sync-options":%q},"name":"data","namespace":"shop"},"spec":{"storageClassName":%q}}`, options, class)
}

func newRecord(side fleet.Side, name, option string, manifests ...jsontext.Value) *fleet.Application {
	object := fmt.Appendf(nil, `{"kind":"Application","spec":{"syncPolicy":{"syncOptions":[%q]}}}`, option)
	return &fleet.Application{Side: side, Namespace: "argocd", Name: name, Status: fleet.Pass, Object: object, Manifests: manifests}
}

// rejectClaimUpdate is an Options.Validate that rejects every update of claimID.
func rejectClaimUpdate(before, after *fleet.Application) (*fleet.Application, *fleet.Application, error) {
	validated := *after
	validated.Updates = &fleet.UpdateValidation{Rejected: []fleet.RejectedUpdate{{Resource: claimID, Fields: []string{"spec.storageClassName"}}}}
	return before, &validated, nil
}

func compareStreams(t *testing.T, before, after recordSource, options diff.Options) *diff.Result {
	t.Helper()
	result, err := diff.Compare(&before, &after, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func formatRisks(result *diff.Result) string {
	var parts []string
	for _, found := range result.Risks {
		parts = append(parts, strings.TrimSpace(string(found.Class)+" "+string(found.Fate)))
	}
	return strings.Join(parts, ", ")
}

func TestOutcomeOfRejectedUpdate(t *testing.T) {
	const failed, recreated = "failed: immutable", "recreated: deletion recreated, immutable"
	for _, c := range []struct{ oldOptions, newOptions, applicationOption, expected string }{
		{"", "", "", failed},
		{"", "Force=true", "", recreated},
		{"Force=true", "", "", recreated},
		{"", "", "Force=true", failed},
		{"", "Replace=true", "Force=true", failed},
		{"", "Force=true", "ServerSideApply=true", failed},
		{"", "Force=true,ServerSideApply=false", "ServerSideApply=true", recreated},
		{"", "Force=true,ServerSideApply=true", "Replace=true", "recreated: deletion recreated"},
	} {
		result := compareStreams(t, recordSource{newRecord(fleet.Head, "web", c.applicationOption, newClaim("fast", c.oldOptions))},
			recordSource{newRecord(fleet.Head, "web", c.applicationOption, newClaim("slow", c.newOptions))}, diff.Options{Validate: rejectClaimUpdate})
		if actual := string(result.Applications[0].Resources[0].Outcome) + ": " + formatRisks(result); actual != c.expected || len(result.Diagnostics) > 0 {
			t.Errorf("%+v: actual %q, diagnostics %v", c, actual, result.Diagnostics)
		}
	}
}

func TestMovedResourceIsValidatedAsUpdate(t *testing.T) {
	result := compareStreams(t, recordSource{newRecord(fleet.Head, "a", "", newClaim("fast", "")), newRecord(fleet.Head, "b", "")},
		recordSource{newRecord(fleet.Head, "a", ""), newRecord(fleet.Head, "b", "", newClaim("slow", ""))}, diff.Options{Validate: rejectClaimUpdate})
	if actual, expected := formatRisks(result), "deletion pending, immutable"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestUnvalidatedUpdatesAreReportedOnce(t *testing.T) {
	newSide := func(class string) recordSource {
		return recordSource{newRecord(fleet.Head, "a", "", newClaim(class, "")), newRecord(fleet.Head, "b", "", newClaim(class, ""))}
	}
	result := compareStreams(t, newSide("fast"), newSide("slow"), diff.Options{})
	if len(result.Diagnostics) != 1 || result.Diagnostics[0].Code != fleet.CodeDiffUpdatesNotValidated || len(result.Risks) > 0 {
		t.Errorf("diagnostics %v, risks %v", result.Diagnostics, result.Risks)
	}
}

func TestValidationErrorFailsTheComparison(t *testing.T) {
	expected := errors.New("the renderer exited")
	before, after := recordSource{}, recordSource{newRecord(fleet.Head, "web", "", newClaim("fast", ""))}
	_, err := diff.Compare(&before, &after, diff.Options{Validate: func(_, _ *fleet.Application) (*fleet.Application, *fleet.Application, error) {
		return nil, nil, expected
	}})
	if !errors.Is(err, expected) {
		t.Errorf("actual %v", err)
	}
}

func TestOnlyNewErrorsAreRejectedAndRepeatsAreGrouped(t *testing.T) {
	existing, broken := fleet.CodeSchemaInvalid.Newf("ConfigMap shop/old: an existing error"), fleet.CodeSchemaInvalid.Newf("a fleet-level error")
	existingInBase := existing
	existingInBase.Side = fleet.Base
	stream := recordSource{&fleet.Header{Paired: true}, &existingInBase, &existing, &broken}
	for _, name := range []string{"east", "west"} {
		before, after := newRecord(fleet.Base, name, "", newClaim("fast", "")), newRecord(fleet.Head, name, "", newClaim("slow", ""))
		before.Diagnostics = []fleet.Diagnostic{existingInBase.WithLocation("a.yaml", 1)}
		after.Diagnostics = []fleet.Diagnostic{existing.WithLocation("a.yaml", 2), fleet.CodeSchemaInvalid.Newf("Service %s-1/web: the port of %[1]s is invalid", name)}
		stream = append(stream, before, after)
	}
	result, err := diff.Compare(nil, &stream, diff.Options{Policy: fleet.Policy{FailOn: []string{"any", "deletion", "rejected"}}})
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, r := range result.Rejected {
		actual = append(actual, fmt.Sprint(r.Message, r.Applications))
	}
	if expected := []string{"Service east-1/web: the port of east is invalid[argocd/east argocd/west]", "a fleet-level error[]"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if expected := []string{"rejected", "any"}; !slices.Equal(result.Gates, expected) {
		t.Errorf("gates %q, expected %q", result.Gates, expected)
	}
}
