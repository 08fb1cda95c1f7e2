package kustomize

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
)

// Options are the flags of "kustomize build" that affect every build.
type Options struct {
	// Unrestricted is --load-restrictor LoadRestrictionsNone.
	Unrestricted bool `json:",omitzero"`
	// Reorder is empty where the flag is not given.
	Reorder        krusty.ReorderOption `json:",omitzero"`
	ManagedByLabel bool                 `json:",omitzero"`
	// SkipsExecFunctions is --enable-alpha-plugins without --enable-exec. Kustomize's runfn then skips an exec function without an error.
	SkipsExecFunctions bool `json:",omitzero"`
}

// toKrustyOptions converts o to krusty's options, with Helm and external plugins disabled.
func (o Options) toKrustyOptions() *krusty.Options {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if o.Reorder != "" {
		options.Reorder = o.Reorder
	}
	if o.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	options.AddManagedbyLabel = o.ManagedByLabel
	return options
}

// buildFlags is the kustomize.buildOptions setting.
type buildFlags struct {
	Options
	helmEnabled, pluginsEnabled bool
	kubeVersion                 string
	apiVersions                 []string
}

// CheckBuildOptions returns an error unless options contains only valid flags of "kustomize build".
func CheckBuildOptions(options string) error {
	_, err := parseBuildFlags(options)
	return err
}

// parseBuildFlags parses setting. It redeclares the flags of "kustomize build" because Kustomize binds them to package variables.
func parseBuildFlags(setting string) (buildFlags, error) {
	var f buildFlags
	if setting == "" {
		return f, nil
	}
	set := pflag.NewFlagSet("build", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	restrictor := set.String("load-restrictor", "", "")
	set.StringVar((*string)(&f.Reorder), "reorder", "", "")
	set.BoolVar(&f.ManagedByLabel, "enable-managedby-label", false, "")
	set.BoolVar(&f.helmEnabled, "enable-helm", false, "")
	set.BoolVar(&f.pluginsEnabled, "enable-alpha-plugins", false, "")
	set.StringVar(&f.kubeVersion, "helm-kube-version", "", "")
	set.StringArrayVar(&f.apiVersions, "helm-api-versions", nil, "")
	execEnabled := set.Bool("enable-exec", false, "")
	output := set.StringP("output", "o", "", "")
	for _, name := range []string{"helm-debug", "network", "as-current-user", "stack-trace"} {
		set.Bool(name, false, "")
	}
	for _, name := range []string{"helm-command", "network-name", "mount"} {
		set.String(name, "", "")
	}
	set.StringP("env", "e", "", "")

	err := set.Parse(strings.Fields(setting))
	f.Unrestricted = *restrictor == types.LoadRestrictionsNone.String()
	f.SkipsExecFunctions = f.pluginsEnabled && !*execEnabled
	switch {
	case err != nil:
	case *output != "" && *output != "/dev/stdout":
		err = fmt.Errorf("--output is %q, and Argo CD reads only standard output", *output)
	case set.NArg() > 0:
		err = fmt.Errorf("%q is not a flag", set.Arg(0))
	case !f.Unrestricted && *restrictor != "" && *restrictor != types.LoadRestrictionsRootOnly.String():
		err = fmt.Errorf("--load-restrictor is %q: use %s or %s", *restrictor, types.LoadRestrictionsRootOnly, types.LoadRestrictionsNone)
	case set.Changed("reorder") && f.Reorder != krusty.ReorderOptionLegacy && f.Reorder != krusty.ReorderOptionNone:
		err = fmt.Errorf("--reorder is %q: use legacy or none", f.Reorder)
	}
	if err != nil {
		return f, fmt.Errorf("kustomize.buildOptions in argocd-cm: %w", err)
	}
	return f, nil
}
