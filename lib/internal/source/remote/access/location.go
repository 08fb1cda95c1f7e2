// Package access decides which URLs may be fetched, and with which credentials.
//
// A pull request can reference any URL, so both are scoped to URL prefixes from
// the command line and never read from the repository.
package access

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Scheme is a URL scheme.
type Scheme string

// The schemes. PlainOCI is a registry that is reached without TLS.
const (
	HTTP     Scheme = "http"
	HTTPS    Scheme = "https"
	SSH      Scheme = "ssh"
	OCI      Scheme = "oci"
	PlainOCI Scheme = "oci+http"
)

// Location contains the components of a URL that identify a server and a path.
type Location struct {
	// Scheme is empty where the URL has none.
	Scheme Scheme
	// Login is the user of an SSH URL.
	Login string
	// Host is in lower case, and has the port unless that is the scheme's default.
	Host string
	// Path is decoded. It starts with a slash, except in user@host:path.
	Path string
}

// errMalformed never quotes the URL, which may contain a password.
var errMalformed = errors.New("the URL is malformed")

// Parse parses a URL, or the SSH forms user@host:path and user@host/path.
func Parse(raw string) (Location, error) {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(raw), "://")
	if !hasScheme {
		scheme, rest = "", scheme
	}
	authority, _, _ := strings.Cut(rest, "/")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "git+ssh", !hasScheme && strings.Contains(authority, "@"):
		scheme = string(SSH)
	}
	if Scheme(scheme) == SSH {
		start := max(strings.LastIndexByte(authority, '@'), strings.LastIndexByte(authority, ']')) + 1
		if host, after, found := strings.Cut(authority[start:], ":"); found && (!hasScheme || strings.Trim(after, "0123456789") != "") {
			end := start + len(host)
			location, err := Parse("ssh://" + rest[:end])
			location.Path = rest[end+1:]
			return location, err
		}
	}
	u, err := url.Parse("//" + rest)
	if err != nil || u.Hostname() == "" {
		return Location{}, errMalformed
	}
	u.Scheme = scheme
	return NewLocation(u), nil
}

// NewLocation converts u to a Location.
func NewLocation(u *url.URL) Location {
	location := Location{Scheme: Scheme(u.Scheme), Host: strings.ToLower(u.Host), Path: u.Path}
	switch location.Scheme {
	case HTTP:
		location.Host = strings.TrimSuffix(location.Host, ":80")
	case SSH:
		location.Host, location.Login = strings.TrimSuffix(location.Host, ":22"), u.User.Username()
	default:
		location.Host = strings.TrimSuffix(location.Host, ":443")
	}
	return location
}

// String returns a URL that is safe to print.
func (l Location) String() string {
	name := strings.TrimSuffix(l.Host+"/"+strings.TrimPrefix(l.Path, "/"), "/")
	switch l.Scheme {
	case "":
		return name
	case PlainOCI:
		return "oci://" + name
	}
	return string(l.Scheme) + "://" + name
}

// covers reports whether l is a prefix of location, matching whole hosts and path elements.
func (l Location) covers(location Location) bool {
	if l.Host != location.Host || !l.Scheme.covers(location.Scheme) {
		return false
	}
	prefix := l.normalizePath()
	if prefix == "" {
		return true
	}
	rest, found := strings.CutPrefix(strings.TrimPrefix(location.Path, "/"), prefix)
	rest = strings.TrimPrefix(rest, ".git")
	return found && (rest == "" || rest[0] == '/') && !hasPathTraversal(rest)
}

// normalizePath returns l.Path without surrounding slashes or a ".git" suffix.
func (l Location) normalizePath() string {
	return strings.TrimSuffix(strings.Trim(l.Path, "/"), ".git")
}

// covers reports whether a prefix with scheme s applies to other. An https or schemeless prefix never applies to http.
func (s Scheme) covers(other Scheme) bool {
	switch s {
	case "":
		return other != HTTP
	case HTTPS:
		return other == HTTPS || other == OCI
	case HTTP, OCI:
		return other == s || other == PlainOCI
	}
	return other == s
}

// hasPathTraversal reports whether a server could interpret path as containing "..":
// servers differ on backslashes, ";" parameters and double decoding.
func hasPathTraversal(path string) bool {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	return slices.Contains(strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }), "..")
}

func parsePrefix(raw string) (Location, error) {
	prefix, err := Parse(raw)
	switch {
	case err != nil:
		return prefix, err
	case !slices.Contains([]Scheme{"", HTTP, HTTPS, SSH, OCI}, prefix.Scheme):
		return prefix, errors.New("the scheme must be https, http, ssh or oci")
	case strings.ContainsAny(raw, "*?#"):
		return prefix, errors.New("a prefix has no wildcard or query: it covers everything below it")
	}
	return prefix, nil
}
