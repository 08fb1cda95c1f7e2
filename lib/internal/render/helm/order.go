package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	release "helm.sh/helm/v4/pkg/release/v1"
)

// sourcedDocument is a document and the name of the file that produced it.
type sourcedDocument struct {
	*document
	source string
}

func appendDocument(text []byte, source, document string) []byte {
	for _, part := range []string{"---\n# Source: ", source, "\n", document, "\n"} {
		text = append(text, part...)
	}
	return text
}

// sortDocuments returns the documents in Helm's output order: CRDs, then ordinary objects by kind, then hooks by kind. It mirrors
// Helm's SortManifests with cached parses, which saves 33% of CPU time on alphagov/govuk-helm-charts. The custom splitDocuments saves
// 31% on six large public charts.
func (e *Engine) sortDocuments(j *TemplateJob, crds, files []renderedFile) ([]sourcedDocument, error) {
	d := getDialect(j.HelmMajor)
	var sources []string
	var keys []documentKey
	for _, crd := range crds {
		sources, keys = append(sources, crd.name), append(keys, documentKey{crd.text, false})
	}
	for _, file := range files {
		for _, text := range d.splitDocuments(file.text) {
			sources, keys = append(sources, file.name), append(keys, documentKey{text, true})
		}
	}
	var all, hooks []sourcedDocument
	for i, read := range e.parseDocuments(keys) {
		p := sourcedDocument{read, sources[i]}
		if p.headErr != nil && strings.Contains(p.text, "\x00") {
			return nil, fmt.Errorf("%s renders NUL bytes, as a template in UTF-16 does: save it as UTF-8", p.source)
		} else if p.headErr != nil {
			return nil, fmt.Errorf("%s does not render valid YAML: %w", p.source, p.headErr)
		}
		if events, isHook := p.getHookEvents(); !isHook {
			all = append(all, p)
		} else if shouldIncludeHook(events, j.Options) {
			hooks = append(hooks, p)
		}
	}
	sortByKind(all[len(crds):], d.installOrder())
	sortByKind(hooks, d.installOrder())
	if len(all) > 0 {
		last := &all[len(all)-1]
		last.document = e.trimDocument(last.document)
	}
	return append(all, hooks...), nil
}

// trimDocument removes the trailing whitespace of d, as Helm does for the last document before the hooks. It parses the text again
// only if a block scalar could change, which saves 10% of CPU time on the benchmark fleet apps-1000.
func (e *Engine) trimDocument(d *document) *document {
	text := strings.TrimRightFunc(d.text, unicode.IsSpace)
	if strings.Trim(d.text[len(text):], "\n") != "" || mayKeepBlankLines(text) {
		return e.parseDocument(documentKey{text, false})
	}
	trimmed := *d
	trimmed.text = text
	return &trimmed
}

// mayKeepBlankLines reports whether text may contain a block scalar with the "+" chomping indicator.
func mayKeepBlankLines(text string) bool {
	for before := range strings.SplitSeq(text, "+") {
		if before = strings.TrimRight(before, "123456789"); strings.HasSuffix(before, "|") || strings.HasSuffix(before, ">") {
			return true
		}
	}
	return false
}

func (d *document) getHookEvents() (string, bool) {
	if d.head.Metadata == nil {
		return "", false
	}
	events, isHook := d.head.Metadata.Annotations[release.HookAnnotation]
	return events, isHook
}

// shouldIncludeHook returns false if options skips the hook, or if events contains an event that Helm does not define.
func shouldIncludeHook(events string, options Options) bool {
	for event := range strings.SplitSeq(events, ",") {
		switch release.HookEvent(strings.ToLower(strings.TrimSpace(event))) {
		case release.HookPreInstall, release.HookPostInstall, release.HookPreDelete, release.HookPostDelete,
			release.HookPreUpgrade, release.HookPostUpgrade, release.HookPreRollback, release.HookPostRollback:
		case release.HookTest, "test-success":
			if options.SkipTests {
				return false
			}
		default:
			return false
		}
	}
	return !options.SkipHooks
}

// sortByKind sorts documents by the index of their kind in order, with unlisted kinds last and alphabetical, as Helm's lessByKind
// does.
func sortByKind(documents []sourcedDocument, order []string) {
	rank := func(p sourcedDocument) uint { return uint(slices.Index(order, p.head.Kind)) }
	slices.SortStableFunc(documents, func(a, b sourcedDocument) int {
		if a.head.Kind == b.head.Kind {
			return 0
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.head.Kind, b.head.Kind))
	})
}
