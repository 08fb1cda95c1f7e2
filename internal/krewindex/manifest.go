package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"
)

// manifestTemplate is text, because krew-release-bot's template is not YAML, and its
// addURIAndSha indents a second line by exactly four spaces.
const manifestTemplate = `apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: {{ .Plugin.Name }}
spec:
  version: {{ .Version }}
  homepage: {{ .Catalog.Homepage }}
  shortDescription: {{ printf "%q" .Plugin.ShortDescription }}
  description: {{ literal .Plugin.Description }}
  caveats: {{ literal .Plugin.Caveats }}
  platforms:
{{- range $download := .Downloads }}
  - selector:
      matchLabels: {os: {{ .Platform.OS }}, arch: {{ .Platform.Arch }}}
    {{ .Location }}
    bin: {{ .Platform.Program $.Plugin.Binary }}
    files:
  {{- range $.Programs }}
    - {from: {{ $download.Platform.Program . }}, to: .}
  {{- end }}
  {{- range $.Catalog.Files }}
    - {from: {{ . }}, to: .}
  {{- end }}
{{- end }}
`

func (c *catalog) writeManifest(w io.Writer, p plugin, version string, downloads []download) error {
	formatBlockScalar := func(text string) string { return strings.ReplaceAll("|\n"+strings.TrimSpace(text), "\n", "\n    ") }
	return template.Must(template.New("").Funcs(template.FuncMap{"literal": formatBlockScalar}).Parse(manifestTemplate)).Execute(w, struct {
		Catalog   *catalog
		Plugin    plugin
		Programs  []string
		Version   string
		Downloads []download
	}{c, p, append([]string{p.Binary}, p.Companions...), version, downloads})
}

// writeTemplate writes a manifest whose version and digests krew-release-bot fills in.
func (c *catalog) writeTemplate(w io.Writer, name string) error {
	const tag = "{{ .TagName }}"
	at := slices.IndexFunc(c.Plugins, func(p plugin) bool { return p.Name == name })
	if at < 0 {
		return fmt.Errorf("the catalog has no plugin %q", name)
	}
	var downloads []download
	for _, p := range c.Platforms {
		downloads = append(downloads, download{p, fmt.Sprintf("{{ addURIAndSha %q .TagName }}", c.formatURL("", tag, p))})
	}
	return c.writeManifest(w, c.Plugins[at], tag, downloads)
}
