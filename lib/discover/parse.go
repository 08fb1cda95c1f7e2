package discover

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// parsedFile contains the objects of a committed file. It depends only on the file's content.
type parsedFile struct {
	objects []Object
	// invalid is the first document that looks like an Argo CD object and does not parse.
	invalid *fleet.Root
}

// parseFile returns the objects in name. It skips a file over the size limit, since no cluster would accept its objects.
func (s *Repository) parseFile(name string) (parsedFile, error) {
	parsed, err := s.readAndParse(name)
	if errors.Is(err, gitdir.ErrTooLarge) {
		err = nil
	}
	return parsed, err
}

func (s *Repository) readAndParse(name string) (parsedFile, error) {
	file, err := s.newView().File(name)
	if err != nil {
		return parsedFile{}, err
	}
	return s.parsed.Do(file.Digest, func() (parsedFile, error) {
		content, err := file.Read()
		if err != nil {
			return parsedFile{}, err
		}
		parsed := parseObjects(manifest.DecodeText(content))
		if parsed.invalid != nil {
			parsed.invalid.Inputs = file.Digest.String()
		}
		return parsed, nil
	})
}

func parseObjects(text []byte) (parsed parsedFile) {
	if !canContainObjects(text) {
		return parsed
	}
	var parser manifest.Parser
	for line, document := range manifest.Documents(text) {
		if !canContainObjects(document) {
			continue
		}
		manifests, err := parser.Split(document)
		if parsed.invalid == nil {
			if documentErr := checkDocument(document, line, manifests, err); documentErr != nil {
				parsed.invalid = &fleet.Root{Line: line, Status: fleet.Fail, Error: documentErr.Error()}
			}
		}
		for _, m := range manifests {
			if IsDiscoveryInput(m) && !strings.Contains(m.Name, "{{") {
				parsed.objects = append(parsed.objects, Object{Manifest: m, Line: line, missingField: findMissingField(m)})
			}
		}
	}
	return parsed
}

// canContainObjects is a necessary condition for text to parse to an [Object]:
// it spells the object's API group or name, literally or with escapes.
func canContainObjects(text []byte) bool {
	return ContainsAny(text, append(settings.ListMarkerStrings(), "argoproj.io/v1", fleet.WardnGroup)...) || ContainsAny(text, "argocd-") && ContainsAny(text, accessSettingsNames...) ||
		bytes.IndexByte(text, '\\') >= 0 && ContainsAny(text, `argoproj.io\/`, `\x2`, `\x6`, `\x7`, `\u002e`, `\u002f`, `\u002F`, `\u006`, `\u007`)
}

// checkDocument returns an error if document, which starts at line, was meant as an Argo CD object and yields none. manifests and
// err are the result of parsing it.
func checkDocument(document []byte, line int, manifests []manifest.Manifest, err error) error {
	switch {
	case err != nil && looksLikeArgoCD(document) && !isTemplate(document):
		// Blank lines make the parser count from the top of the file.
		_, err = new(manifest.Parser).Split(append(bytes.Repeat([]byte("\n"), line-1), document...))
		return err
	case err == nil && bytes.Contains(document, []byte("\r---")):
		return errors.New("its lines end in CR alone, so only the first document would be applied: save it with LF or CRLF")
	}
	for _, m := range manifests {
		if normalized := normalizeKind(m.Kind); m.APIVersion == argoAPIVersion && normalized != "" && normalized != m.Kind {
			return fmt.Errorf("line %d: there is no kind %q: write %s", line, m.Kind, normalized)
		}
	}
	return nil
}

// normalizeKind returns the Argo CD kind that equals word apart from case, character width and punctuation, or "".
func normalizeKind(word string) string {
	word = strings.TrimFunc(norm.NFKC.String(word), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, kind := range []string{kindApplication, kindApplicationSet, kindProject} {
		if strings.EqualFold(word, kind) {
			return kind
		}
	}
	return ""
}

// findMissingField returns a required field that an Application or an ApplicationSet does not have, or "".
func findMissingField(m manifest.Manifest) string {
	if !IsApplicationOrSet(m) {
		return ""
	}
	if wardn.IsApp(m) {
		return wardn.FindMissingField(m)
	}
	var object struct {
		Spec struct {
			Source *struct {
				RepoURL string `json:"repoURL"`
			} `json:"source"`
			Sources     jsontext.Value `json:"sources"`
			Hydrator    jsontext.Value `json:"sourceHydrator"`
			Destination jsontext.Value `json:"destination"`
			Generators  jsontext.Value `json:"generators"`
			Template    jsontext.Value `json:"template"`
		} `json:"spec"`
	}
	if json.Unmarshal(m.JSON, &object) != nil {
		return "" // A type error is reported when the object is decoded.
	}
	switch spec := object.Spec; {
	case m.Kind == kindApplicationSet && spec.Generators == nil:
		return "spec.generators"
	case m.Kind == kindApplicationSet && spec.Template == nil:
		return "spec.template"
	case m.Kind == kindApplicationSet:
		return ""
	case spec.Sources == nil && spec.Hydrator == nil && (spec.Source == nil || spec.Source.RepoURL == ""):
		return "spec.source.repoURL"
	case spec.Destination == nil:
		return "spec.destination"
	}
	return ""
}

var (
	declaredKind = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:kind|[\s{]*"kind") *:[\s\p{Zs}]*["']?(App|GitApplication|Application(?:Set)?|AppProject|ConfigMap)\b`)
	})
	settingsName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bname"? *:[\s\p{Zs}]*["']?argocd-(?:cm|cmd-params-cm)(?:["',}\s]|$)`)
	})
	unquotedTemplateAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^|: +|- +) *\{\{`) })
)

// looksLikeArgoCD reports whether a document that does not parse declares a kind that discovery reads.
func looksLikeArgoCD(document []byte) bool {
	kind := declaredKind().FindSubmatch(document)
	return kind != nil && (string(kind[1]) != "ConfigMap" || settingsName().Match(document))
}

// isTemplate reports whether a document that does not parse is input for a template engine. An ApplicationSet has its own template
// actions, so it needs stronger evidence.
func isTemplate(document []byte) bool {
	if bytes.Contains(document, []byte(".Values")) && bytes.Contains(document, []byte("{{")) || bytes.Contains(document, []byte("{%")) {
		return true
	}
	return !bytes.Contains(document, []byte(kindApplicationSet)) && unquotedTemplateAction().Match(document)
}

// ContainsAny reports whether text contains one of words.
func ContainsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
