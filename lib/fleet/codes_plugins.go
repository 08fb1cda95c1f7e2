package fleet

// The findings about config management plugins and SOPS.
var (
	CodePluginClaims = registerCode("plugin.discovery-matches", Warning,
		"A source was rendered natively, but a sidecar plugin's discovery rule matches it, so Argo CD may use that plugin.",
		"Name the plugin in spec.source.plugin, or give the source a helm, kustomize or directory option.")
	CodeSOPSIdentity = registerCode("sops.identity-encrypted", Warning,
		"SOPS has encrypted the kind, name or namespace of a resource, so it is shown under a generated name.",
		"Encrypt only the values, with encrypted_regex: ^(data|stringData)$ in .sops.yaml.")
)
