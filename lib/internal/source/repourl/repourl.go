// Package repourl compares and prints the URLs of repositories, in every form
// that Git and Argo CD accept.
package repourl

import (
	"path"
	"strings"
)

// urlParts contains the components of a URL. host is empty for a local directory.
type urlParts struct{ scheme, user, host, path string }

func parseURL(url string) urlParts {
	var a urlParts
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if hasScheme = hasScheme && !strings.ContainsAny(scheme, "/:@"); hasScheme {
		a.scheme = strings.ToLower(scheme)
	} else {
		rest = url
	}
	if a.scheme == "file" || !hasScheme && isPath(rest) {
		a.path = rest
		return a
	}
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		a.user, rest = rest[:at], rest[at+1:]
	}
	end := 0
	if strings.HasPrefix(rest, "[") {
		end = strings.IndexByte(rest, ']') + 1
	}
	if i := strings.IndexAny(rest[end:], ":/"); i >= 0 {
		end += i
	} else {
		end = len(rest)
	}
	a.host, a.path = rest[:end], rest[end:]
	if after, hasColon := strings.CutPrefix(a.path, ":"); hasColon {
		a.path = after
		// In user@host:2024/repo the digits are a directory; in host:5000/chart they are a port.
		port, remainder, _ := strings.Cut(after, "/")
		if strings.Trim(port, "0123456789") == "" && (hasScheme || a.user == "") {
			a.path = remainder
		}
	}
	return a
}

func isPath(url string) bool {
	hasDrive := len(url) > 2 && url[1] == ':' && (url[2] == '\\' || url[2] == '/')
	return url == "" || hasDrive || strings.ContainsRune(`/.~\`, rune(url[0]))
}

// Normalize returns a comparison key for url: lower case, without scheme, user, port or ".git". An oci:// URL keeps its scheme,
// since an artifact differs from the Git repository of the same name, and a local directory becomes a file:// URL.
func Normalize(url string) string {
	a := parseURL(strings.TrimSpace(url))
	if a.host == "" {
		if a.path == "" {
			return ""
		}
		return "file://" + trimGitSuffix(path.Clean(strings.ReplaceAll(a.path, `\`, "/")))
	}
	key := strings.ToLower(a.host + path.Clean("/"+a.path))
	if a.scheme == "oci" {
		return "oci://" + strings.TrimSuffix(key, "/")
	}
	return trimGitSuffix(key)
}

func trimGitSuffix(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".git"), "/")
}

// IsLocal reports whether url names a directory of the host: a file:// URL or a path.
func IsLocal(url string) bool {
	return parseURL(strings.TrimSpace(url)).host == ""
}

// Redact removes the password and query from url, and the user name unless it is an SSH login.
func Redact(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if hasScheme {
		scheme += "://"
	} else {
		scheme, rest = "", url
	}
	if at := findUserInfoEnd(rest, hasScheme); at >= 0 {
		user, _, hasPassword := strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
		if !hasPassword && (!hasScheme || strings.Contains(strings.ToLower(scheme), "ssh")) {
			rest = user + "@" + rest
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest
}

// findUserInfoEnd returns the index of the "@" that ends the userinfo, or -1. The password may contain an unescaped slash.
func findUserInfoEnd(rest string, hasScheme bool) int {
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 || !hasScheme {
		return at
	}
	_, port, _ := strings.Cut(authority[strings.IndexByte(authority, ']')+1:], ":")
	if strings.Trim(port, "0123456789") == "" {
		return -1
	}
	return strings.LastIndexByte(rest, '@')
}

// Join resolves a submodule's URL, which may start with "./" or "../", against that of its parent.
func Join(parent, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	parent = strings.TrimSuffix(parent, "/")
	a := parseURL(parent)
	prefix := strings.TrimSuffix(parent, a.path)
	if a.host == "" || strings.HasSuffix(prefix, ":") {
		return prefix + path.Join(a.path, url)
	}
	return strings.TrimSuffix(prefix, "/") + path.Join("/", a.path, url)
}
