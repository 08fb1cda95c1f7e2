package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// TemplateJob contains the inputs of one "helm template" invocation.
type TemplateJob struct {
	// Chart holds the chart's files, with every dependency below charts/.
	Chart *input.Bundle
	// Values are merged in order, followed by Set, SetString and SetFile.
	Values         []Values        `json:",omitempty"`
	Set, SetString []string        `json:",omitempty"`
	SetFile        []FileParameter `json:",omitempty"`

	Name, Namespace string
	Options         Options

	HelmMajor   int
	KubeVersion string
	// APIVersions adds to Helm's defaults. InferAPIs also adds the built-in APIs of KubeVersion.
	APIVersions           []string `json:",omitempty"`
	InferAPIs, RealValues bool     `json:",omitzero"`
	AlternateSeed         bool     `json:"Redrawn,omitzero"`
}

// Values is one layer of values.
type Values struct {
	File input.File
	// Object is true if File is the JSON of a valuesObject, which Argo CD passes to Helm as YAML.
	Object bool `json:",omitzero"`
}

// FileParameter sets one value to the content of a file.
type FileParameter struct {
	Name string
	File input.File
}

// Options are the boolean flags of "helm template".
type Options struct {
	IncludeCRDs, SkipTests, SkipHooks, SkipSchemaValidation bool `json:",omitzero"`
}

// Release describes a release apart from its chart.
type Release struct {
	// Name and Namespace default to Helm's "release-name" and "default".
	Name, Namespace string
	// Values are YAML files, which apply in order.
	Values  []input.File
	Options Options
	// KubeVersion and APIVersions, where set, replace the target's.
	KubeVersion string
	APIVersions []string
	// PassCredentials applies to the fetching of missing dependencies.
	PassCredentials bool
	Target          job.Target
}

// PlanRelease plans a release of the chart in dir.
func PlanRelease(ctx context.Context, view input.View, dir string, r Release) (*TemplateJob, error) {
	chart, err := planChart(ctx, view, dir, r.Target, r.PassCredentials)
	if err != nil {
		return nil, err
	}
	j := &TemplateJob{
		Chart:         chart,
		Name:          cmp.Or(r.Name, "release-name"),
		Namespace:     cmp.Or(r.Namespace, "default"),
		Options:       r.Options,
		HelmMajor:     r.Target.HelmMajor,
		APIVersions:   r.APIVersions,
		RealValues:    r.Target.RealValues,
		AlternateSeed: r.Target.AlternateSeed,
	}
	if err := util.ValidateReleaseName(j.Name); err != nil {
		return nil, fmt.Errorf("release name %q: %w", j.Name, err)
	}
	kubeVersion, err := version.ParseGeneric(cmp.Or(r.KubeVersion, r.Target.KubeVersion, kube.DefaultVersion))
	if err != nil {
		return nil, fmt.Errorf("kubeVersion: %w", err)
	}
	j.KubeVersion = kubeVersion.String()
	if len(r.APIVersions) == 0 {
		j.APIVersions, j.InferAPIs = r.Target.APIVersions, r.Target.InferAPIs
	}
	for _, file := range r.Values {
		j.Values = append(j.Values, Values{File: file})
	}
	return j, nil
}

// Plan plans the release that an Application's source describes.
func Plan(ctx context.Context, src job.Source) (*TemplateJob, error) {
	spec := cmp.Or(src.Spec.Helm, &v1alpha1.ApplicationSourceHelm{})
	if !slices.Contains([]string{"", "v3", "v4"}, spec.Version) {
		return nil, fmt.Errorf("helm.version %q is not supported by Argo CD: remove it", spec.Version)
	}
	name := src.Instance
	if _, unqualified, qualified := strings.Cut(name, "_"); qualified {
		name = unqualified
	}
	// Plan every part even if another fails, so that local inputs are recorded after a failed fetch.
	values, valuesErr := planValueFiles(ctx, src, spec)
	files, filesErr := planFileParameters(ctx, src, spec.FileParameters)
	j, err := PlanRelease(ctx, src.View, src.Dir, Release{
		Name:      cmp.Or(spec.ReleaseName, name),
		Namespace: cmp.Or(spec.Namespace, src.Namespace),
		Values:    values,
		Options: Options{
			IncludeCRDs:          !spec.SkipCrds && !src.Target.AlternateSeed,
			SkipTests:            spec.SkipTests,
			SkipSchemaValidation: spec.SkipSchemaValidation,
		},
		KubeVersion:     spec.KubeVersion,
		APIVersions:     spec.APIVersions,
		PassCredentials: spec.PassCredentials,
		Target:          src.Target,
	})
	if err := cmp.Or(valuesErr, filesErr, err); err != nil {
		return nil, err
	}
	switch {
	case spec.ValuesObject != nil && spec.ValuesObject.Raw != nil:
		j.Values = append(j.Values, Values{input.NewInlineFile("helm.valuesObject", spec.ValuesObject.Raw), true})
	case spec.Values != "":
		j.Values = append(j.Values, Values{File: input.NewInlineFile("helm.values", []byte(spec.Values))})
	}
	j.Set = formatAssignments(spec.Parameters, false, src.Env)
	j.SetString = formatAssignments(spec.Parameters, true, src.Env)
	j.SetFile = files
	return j, nil
}

// formatAssignments returns the arguments of --set, or of --set-string if forceString is true. For duplicate names the last parameter
// is used.
func formatAssignments(parameters []v1alpha1.HelmParameter, forceString bool, env *v1alpha1.Env) []string {
	var all []string
	for i, p := range parameters {
		repeated := slices.ContainsFunc(parameters[i+1:], func(later v1alpha1.HelmParameter) bool {
			return later.Name == p.Name && later.ForceString == p.ForceString
		})
		if p.ForceString == forceString && !repeated {
			all = append(all, p.Name+"="+escapeCommas(substituteEnv(env, p.Value)))
		}
	}
	return all
}

// escapeCommas escapes the commas in value unless it is a list in braces, as Argo CD's cleanSetParameters does.
func escapeCommas(value string) string {
	if !strings.Contains(value, ",") || strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

func substituteEnv(env *v1alpha1.Env, text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return cmp.Or(env, &v1alpha1.Env{}).Envsubst(text)
}
