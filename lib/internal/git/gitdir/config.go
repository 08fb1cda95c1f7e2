package gitdir

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Config is the Git configuration of the system, the user, the repository and the environment, in ascending precedence.
type Config struct{ settings []Setting }

// Get returns the last value of "section.key" or "section.subsection.key".
func (c *Config) Get(name string) string {
	value, _ := c.lookUp(name)
	return value
}

func (c *Config) lookUp(name string) (value string, found bool) {
	section, subsection, key, _ := splitSettingName(name)
	for _, s := range slices.Backward(c.settings) {
		if s.Section == section && s.Subsection == subsection && s.Key == key {
			return s.Value, true
		}
	}
	return "", false
}

func splitSettingName(name string) (section, subsection, key string, isValid bool) {
	first, last := strings.IndexByte(name, '.'), strings.LastIndexByte(name, '.')
	if first < 0 {
		return "", "", "", false
	}
	return strings.ToLower(name[:first]), name[min(first+1, last):last], strings.ToLower(name[last+1:]), true
}

// Bool returns the boolean setting name, or defaultValue if it is unset.
func (c *Config) Bool(name string, defaultValue bool) bool {
	if value, found := c.lookUp(name); found {
		return parseBool(value)
	}
	return defaultValue
}

func parseBool(value string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

// Remote is a named remote.
type Remote struct {
	Name string
	// URLs start with the one that Git fetches from. They may contain credentials.
	URLs []string
}

// Remotes returns the remotes, "origin" first. Each URL is given both as it is
// written and as url.*.insteadOf rewrites it.
func (c *Config) Remotes() []Remote {
	var remotes []Remote
	for _, key := range []string{"url", "pushurl"} {
		for _, s := range c.settings {
			if s.Section != "remote" || s.Key != key || s.Value == "" {
				continue
			}
			i := slices.IndexFunc(remotes, func(r Remote) bool { return r.Name == s.Subsection })
			if i < 0 {
				if i = len(remotes); s.Subsection == "origin" {
					i = 0
				}
				remotes = slices.Insert(remotes, i, Remote{Name: s.Subsection})
			}
			remotes[i].URLs = slices.Compact(append(remotes[i].URLs, c.rewriteURL(s.Value), s.Value))
		}
	}
	return remotes
}

func (c *Config) rewriteURL(url string) string {
	var longest Setting
	for _, s := range c.settings {
		if s.Section == "url" && s.Key == "insteadof" && strings.HasPrefix(url, s.Value) && len(s.Value) > len(longest.Value) {
			longest = s
		}
	}
	return longest.Subsection + url[len(longest.Value):]
}

// IsPartialClone reports whether the repository is a partial clone.
func (c *Config) IsPartialClone() bool {
	return slices.ContainsFunc(c.settings, func(s Setting) bool {
		return s.Section == "remote" && s.Key == "promisor" || s.Section == "extensions" && s.Key == "partialclone"
	})
}

// getUserFilePath returns the path of base in the user's Git configuration directory.
func (r *Repository) getUserFilePath(base string) string {
	if dir := r.getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", base)
	}
	return r.expandHome("~/.config/git/" + base)
}

// expandHome expands a leading "~/" in name. It returns "" if the home directory is unknown.
func (r *Repository) expandHome(name string) string {
	if !strings.HasPrefix(name, "~/") {
		return name
	}
	home := cmp.Or(r.getenv("HOME"), r.getenv("USERPROFILE"))
	if home == "" {
		return ""
	}
	return home + name[1:]
}
