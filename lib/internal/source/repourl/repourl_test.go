package repourl

import (
	"strings"
	"testing"
)

var spellings = map[string][]string{
	"example.com/org/repo": {
		"https://example.com/org/repo", "HTTPS://Example.com/Org/Repo.GIT", " http://example.com:8080/org/repo.git/ ",
		"https://user:p@ss@example.com/org/repo/", "ssh://git@example.com:2222/org/repo.git", "git://example.com//org/repo",
		"git@example.com:org/repo.git", "git@example.com/org/repo", "git@example.com:/org/repo", "example.com:org/repo",
		"ssh://git@example.com:org/repo", "example.com:5000/org/repo",
	},
	"example.com/2024/repo":      {"git@example.com:2024/repo.git"},
	"[::1]/repo":                 {"http://[::1]:8080/repo.git", "git@[::1]:repo"},
	"oci://example.com/org/repo": {"oci://example.com/org/repo/"},
	"file:///srv/Repo":           {"/srv/Repo", "file:///srv/Repo.git", "/srv/Repo/.git"},
	"":                           {"", " "},
}

func TestEquivalentURLsNormalizeEqually(t *testing.T) {
	for expected, urls := range spellings {
		for _, url := range urls {
			if actual := Normalize(url); actual != expected {
				t.Errorf("Normalize(%q) = %q, expected %q", url, actual, expected)
			}
		}
	}
}

func TestRedactLeavesNoCredential(t *testing.T) {
	for url, expected := range map[string]string{
		"https://user:secret@example.com/a.git":  "https://example.com/a.git",
		"https://token@example.com/a":            "https://example.com/a",
		"https://user:se/cr@et@example.com/a":    "https://example.com/a",
		"https://example.com/a.tgz?token=secret": "https://example.com/a.tgz",
		"ssh://git:secret@example.com/a":         "ssh://example.com/a",
		"ssh://git@example.com:22/a":             "ssh://git@example.com:22/a",
		"git@example.com:a/b":                    "git@example.com:a/b",
		"oci://example.com:5000/a@sha256:00":     "oci://example.com:5000/a@sha256:00",
	} {
		if actual := Redact(url); actual != expected {
			t.Errorf("Redact(%q) = %q, expected %q", url, actual, expected)
		}
	}
}

func TestJoinResolvesRelativeSubmodules(t *testing.T) {
	for _, c := range [][3]string{
		{"https://example.com/org/a.git/", "../b.git", "https://example.com/org/b.git"},
		{"https://example.com:8443/org/a", "../../other/b", "https://example.com:8443/other/b"},
		{"git@example.com:org/a.git", "../b.git", "git@example.com:org/b.git"},
		{"https://example.com/a", "./b", "https://example.com/a/b"},
		{"https://example.com/a", "git@example.org:b", "git@example.org:b"},
		{"https://example.com/a", "../../../.example.org/b", "https://example.com/.example.org/b"},
		{"https://example.com:8443/a", "../../b", "https://example.com:8443/b"},
		{"", "../b", "../b"},
	} {
		if actual := Join(c[0], c[1]); actual != c[2] {
			t.Errorf("Join(%q, %q) = %q, expected %q", c[0], c[1], actual, c[2])
		}
	}
}

func FuzzNormalize(f *testing.F) {
	for _, urls := range spellings {
		for _, url := range urls {
			f.Add(url)
		}
	}
	for _, odd := range []string{"://", "@", "[", "a@[:", `C:\repo`, "https://", "x://@:/", "../a", "https://h/../.."} {
		f.Add(odd)
	}
	f.Fuzz(func(t *testing.T, url string) {
		key := Normalize(url)
		if padded := Normalize(" " + url + "\n"); padded != key {
			t.Errorf("space turns %q into %q", key, padded)
		}
		if !IsLocal(url) && key != strings.ToLower(key) {
			t.Errorf("%q has capitals", key)
		}
		if len(Redact(url)) > len(url) {
			t.Errorf("Redact(%q) adds to it", url)
		}
		if IsLocal(url) || strings.ContainsAny(url, ":@") {
			return
		}
		plain, secret := "https://"+strings.TrimSpace(url), "https://user:secret@"+strings.TrimSpace(url)
		if Normalize(secret) != key || Redact(secret) != Redact(plain) {
			t.Errorf("a scheme and a password change %q", url)
		}
	})
}
