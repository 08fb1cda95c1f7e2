package schema

import (
	"context"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// isArgoCDObject reports whether m is an Application, ApplicationSet or AppProject. These are validated separately from their parent's output.
func isArgoCDObject(m manifest.Manifest) bool {
	return discover.IsApplicationOrSet(m) && !wardn.IsApp(m) || schema.FromAPIVersionAndKind(m.APIVersion, m.Kind) == v1alpha1.AppProjectSchemaGroupVersionKind
}

func (v *Validator) checkApplicationFields(app check.Subject) (findings []fleet.Diagnostic) {
	if app.IsWardn() {
		return nil
	}
	findings = v.checkApplicationObject(app.JSON, app.Origin)
	if app.Origin.Set.Name != "" {
		return findings // A generated Application is marshalled from the Go type.
	}
	for _, f := range validateJSON(app.JSON, "", v.goSchemas.getSchema(lookupGoType(v1alpha1.ApplicationSchemaGroupVersionKind))) {
		// Any other violation is a decoding error, which is already reported.
		if f.isDropped() {
			findings = append(findings, newUnknownFieldFinding(app.Fleet, f.Message).WithLocation(locateField(app.Fleet, app.Origin.File, app.Origin.Line, f.path)))
		}
	}
	return findings
}

// CheckFleet validates the committed and rendered ApplicationSets and AppProjects of f.
func (v *Validator) CheckFleet(_ context.Context, f *evaluate.Fleet, _ func(*discover.Application) check.Subject) (findings []fleet.Diagnostic) {
	for _, o := range f.Objects {
		if o.APIVersion != v1alpha1.SchemeGroupVersion.String() || o.Kind != application.ApplicationSetKind && o.Kind != application.AppProjectKind {
			continue
		}
		violations := validateJSON(o.JSON, "", v.goSchemas.getSchema(lookupGoType(schema.FromAPIVersionAndKind(o.APIVersion, o.Kind))))
		if o.Kind == application.ApplicationSetKind {
			// Any other violation is a decoding error, which is already reported.
			violations = slices.DeleteFunc(violations, func(v violation) bool { return !v.isDropped() })
		}
		for _, invalid := range v.validateArgoCDObject(o.JSON) {
			violations = append(violations, violation{Violation: invalid})
		}
		for _, violation := range violations {
			text := o.Kind + " " + o.Name + ": " + violation.Message
			finding := newUnknownFieldFinding(f, text)
			if !violation.isDropped() {
				finding = fleet.CodeSchemaInvalid.Newf("%s", text)
			}
			finding = finding.WithLocation(locateField(f, o.File, o.Line, violation.path)).WithDefaultLocation(f.LocateObject(o))
			if o.Parent != nil && o.Parent.Entry == nil {
				finding.Application = o.Parent.String()
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

func newUnknownFieldFinding(f *evaluate.Fleet, text string) fleet.Diagnostic {
	finding := fleet.CodeSchemaArgoCDField.Newf("%s", text)
	if isNewerVersion(f.ArgoCDVersion, discover.DefaultArgoCDVersion) {
		finding.Severity = fleet.Warning
		finding.Message += ", according to Argo CD " + discover.DefaultArgoCDVersion
	}
	return finding
}

// checkApplicationObject validates an Application resource against its CRD. A generated one
// is marshalled from the Go type, so only its metadata can be invalid.
func (v *Validator) checkApplicationObject(object []byte, origin fleet.Origin) (findings []fleet.Diagnostic) {
	var violations []apiserver.Violation
	if origin.Set.Name != "" {
		violations = apiserver.ValidateMetadata(manifest.ParseFields(object).Get("metadata"), true)
	} else {
		violations = v.validateArgoCDObject(object)
	}
	for _, violation := range violations {
		findings = append(findings, fleet.CodeSchemaInvalid.Newf("%s", violation.Message))
	}
	return findings
}
