package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlockPattern     = regexp.MustCompile("(?ms)^```.*?^```$")
	linkPattern          = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingPattern       = regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchorRemovedPattern = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestMarkdownLinksResolve(t *testing.T) {
	rootPages, _ := filepath.Glob("../*.md")
	manualPages, _ := filepath.Glob("../docs/*.md")
	if len(manualPages) == 0 {
		t.Fatal("../docs contains no Markdown file")
	}
	for _, page := range slices.Concat(rootPages, manualPages) {
		for _, link := range linkPattern.FindAllStringSubmatch(readWithoutCodeBlocks(t, page), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			relativePath, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if relativePath != "" {
				target = filepath.Join(filepath.Dir(page), relativePath)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, link[1], err)
			} else if anchor != "" && !slices.Contains(listAnchors(t, target), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, link[1], target)
			}
		}
	}
}

func readWithoutCodeBlocks(t *testing.T, page string) string {
	t.Helper()
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlockPattern.ReplaceAllString(string(content), "")
}

// listAnchors returns the anchors that GitHub generates for the headings of page, without its suffixes for duplicates.
func listAnchors(t *testing.T, page string) (anchors []string) {
	t.Helper()
	for _, heading := range headingPattern.FindAllStringSubmatch(readWithoutCodeBlocks(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(anchorRemovedPattern.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
