package plugin

import (
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
)

const vaultExecutable = "argocd-vault-plugin"

// deriveVaultEntry returns the avp-compat entry for the plugin name, and false unless that engine reproduces all of its definitions.
// Without a definition, name must be one that the manual of argocd-vault-plugin gives its sidecars.
func deriveVaultEntry(name string, definitions []Definition) (config.Plugin, bool) {
	entry := config.Plugin{Engine: config.AVPCompat}
	if len(definitions) == 0 {
		return entry, slices.Contains([]string{vaultExecutable, vaultExecutable + "-helm", vaultExecutable + "-kustomize"}, name)
	}
	for i, d := range definitions {
		options, ok := parseVaultCommand(d)
		if !ok || i > 0 && options != entry.BuildOptions {
			return config.Plugin{}, false
		}
		entry.BuildOptions = options
	}
	return entry, true
}

// parseVaultCommand returns the Kustomize flags of d, and false unless d only runs "argocd-vault-plugin generate" on the source's
// directory or on the output of a plain "kustomize build".
func parseVaultCommand(d Definition) (buildOptions string, ok bool) {
	args, input := splitCommand(d.Generate), []string{".", "./"}
	if pipe := slices.Index(args, "|"); pipe >= 0 && len(args) != len(d.Generate) {
		if buildOptions, ok = ParseBuildOptions(Definition{Generate: args[:pipe]}); !ok {
			return "", false
		}
		args, input = args[pipe+1:], []string{"-"}
	}
	return buildOptions, len(d.Init) == 0 && len(args) == 3 && isExecutable(args[0], vaultExecutable) && args[1] == "generate" && slices.Contains(input, args[2])
}

// mentionsVaultPlugin reports whether an error should suggest avp-compat for the plugin name.
func mentionsVaultPlugin(name string, definitions []Definition) bool {
	return strings.Contains(name, vaultExecutable) || slices.Contains(strings.Split(name, "-"), "avp") ||
		slices.ContainsFunc(definitions, func(d Definition) bool { return strings.Contains(strings.Join(d.Generate, " "), vaultExecutable) })
}
