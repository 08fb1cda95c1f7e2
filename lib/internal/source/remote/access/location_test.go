package access

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for raw, expected := range map[string]Location{
		"HTTPS://u:p@Example.test:443/A%20b?q": {HTTPS, "", "example.test", "/A b"},
		"git@example.test:org/repo.git":        {SSH, "git", "example.test", "org/repo.git"},
		"git@example.test:2024/repo":           {SSH, "git", "example.test", "2024/repo"},
		"git@example.test/org/repo":            {SSH, "git", "example.test", "/org/repo"},
		"ssh://git@example.test:22/org":        {SSH, "git", "example.test", "/org"},
		"ssh://example.test:2222/org":          {SSH, "", "example.test:2222", "/org"},
		"ssh://git@example.test:org/repo":      {SSH, "git", "example.test", "org/repo"},
		"git@[::1]:repo":                       {SSH, "git", "[::1]", "repo"},
		"example.test:5000/charts":             {"", "", "example.test:5000", "/charts"},
	} {
		if actual, err := Parse(raw); err != nil || actual != expected {
			t.Errorf("%s: actual %#v, %v", raw, actual, err)
		}
	}
}

func TestPrefixesMatchOnBoundaries(t *testing.T) {
	for _, c := range []struct{ prefix, covered, not string }{
		{"https://a.test", "https://a.test https://A.test:443/x oci://a.test/x", "https://a.test.b.test https://a.test@b.test https://b.a.test https://a.test:444 http://a.test git@a.test:x"},
		{"a.test/org/", "https://a.test/org git@a.test:org/x.git oci://a.test/org/x", "http://a.test/org https://a.test/organ https://a.test/x?/org https://a.test/org.gitx"},
		{"https://a.test/org/x.git", "https://a.test/org/x https://a.test/org/x.git/info/refs https://a.test/org/x/a..b", "https://a.test/org/x2 https://a.test/org"},
		{"https://a.test/org", "https://a.test/org/a%2Fb", `https://a.test/org/../x https://a.test/org/%2e%2e%2fx https://a.test/org/%252e%252e/x https://a.test/org/..;/x https://a.test/org/..\x`},
		{"git@a.test:org", "ssh://a.test/org/x git@a.test/org/x", "https://a.test/org git@a.test:org/../x"},
	} {
		prefix, err := parsePrefix(c.prefix)
		if err != nil {
			t.Fatal(err)
		}
		for expected, urls := range map[bool]string{true: c.covered, false: c.not} {
			for raw := range strings.FieldsSeq(urls) {
				if location, err := Parse(raw); err != nil || prefix.covers(location) != expected {
					t.Errorf("%s covers %s: expected %t (%v)", c.prefix, raw, expected, err)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"https://u:p@a.test/x", "git@a.test:x", "ssh://[::1]:x", "a.test:1/x", "@:", "ssh://a:b:c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if location, err := Parse(raw); err == nil && (location.Host == "" || strings.ContainsAny(location.Host, "@/")) {
			t.Errorf("%q has the host %q", raw, location.Host)
		}
	})
}
