package report

import (
	"crypto/sha256"
	_ "embed" // The page's parts.
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// page is the data that page.js renders. Its elements refer to each other by index.
type page struct {
	Verdict   string        `json:"verdict"`
	Revisions string        `json:"revisions"`
	Lists     []summaryList `json:"lists"`
	Apps      []pageApp     `json:"apps"`
	Sections  []pageSection `json:"sections"`
	// Texts contains each distinct diff or note once.
	Texts []string `json:"texts"`
}

type pageApp struct {
	Label       string      `json:"label"`
	Name        string      `json:"name"`
	Environment string      `json:"environment"`
	Parent      string      `json:"parent"`
	Change      diff.Change `json:"change"`
	Risky       bool        `json:"risky"`
}

type pageSection struct {
	Contents string      `json:"contents"`
	Groups   []pageGroup `json:"groups"`
}

type pageGroup struct {
	SimilarityLabel string      `json:"likeness"`
	Entries         []pageEntry `json:"entries"`
}

type pageEntry struct {
	App   int    `json:"app"`
	Title string `json:"title"`
	// Kind is empty for a note.
	Kind    string `json:"kind"`
	Caption string `json:"caption"`
	Text    int    `json:"text"`
}

// HTML writes r as one self-contained page. Repository text is embedded as JSON data, and the
// Content-Security-Policy allows only the page's own script and style.
func HTML(w io.Writer, r *diff.Result) error {
	data, err := json.Marshal(newPage(r), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	// A browser normalises line endings before hashing, so carriage returns added by a Git checkout are removed.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
	_, err = strings.NewReplacer(
		"{{verdict}}", formatHeadline(r), "{{data}}", string(data),
		"{{style}}", style, "{{styleDigest}}", digest(style), "{{script}}", script, "{{scriptDigest}}", digest(script),
	).WriteString(w, pageHTML)
	return err
}

func newPage(r *diff.Result) *page {
	p := &page{Verdict: formatHeadline(r), Revisions: formatRevisions(r), Lists: buildSummaryLists(r)}
	risky := map[string]bool{}
	for _, found := range r.Risks {
		risky[found.Label] = true
	}
	for _, rejection := range r.Rejected {
		for _, label := range rejection.Labels {
			risky[label] = true
		}
	}
	apps := map[*diff.Application]int{}
	for i, app := range listChanged(r) {
		apps[app] = i
		shown := pageApp{Label: app.Label, Name: app.QualifiedName(), Change: app.Change, Risky: risky[app.Label]}
		if slices.Contains(r.Environments, app.Environment) {
			shown.Environment = app.Environment
		}
		if app.Origin.Set != (fleet.Name{}) {
			shown.Parent = "ApplicationSet " + app.Origin.Set.Name
		} else {
			shown.Parent = app.Origin.Parent.String()
		}
		p.Apps = append(p.Apps, shown)
	}
	texts := map[string]int{}
	for _, s := range buildSections(listChanged(r)) {
		shown := pageSection{Contents: s.formatContents()}
		for _, g := range s.groups {
			members := pageGroup{SimilarityLabel: g.formatSimilarityLabel()}
			for _, e := range g.entries {
				text, kind := e.note, ""
				if e.resource != nil {
					text, kind = e.patch.Text, e.resource.Kind
				}
				if _, ok := texts[text]; !ok {
					texts[text], p.Texts = len(p.Texts), append(p.Texts, text)
				}
				members.Entries = append(members.Entries, pageEntry{apps[e.app], e.title, kind, e.formatCaption(), texts[text]})
			}
			shown.Groups = append(shown.Groups, members)
		}
		p.Sections = append(p.Sections, shown)
	}
	return p
}
