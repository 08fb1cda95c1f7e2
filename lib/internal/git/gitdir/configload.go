package gitdir

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// configLoader reads the configuration files of one repository, and those that they include.
type configLoader struct {
	*Repository
	settings []Setting
	// firstPass contains the settings that "hasconfig:" conditions test. usesHasConfig is set once one is evaluated.
	firstPass     []Setting
	usesHasConfig bool
}

func (r *Repository) readConfig() error {
	l := &configLoader{Repository: r}
	err := l.loadAll()
	if err == nil && l.usesHasConfig { // The condition also matches a remote that a later file declares.
		l = &configLoader{Repository: r, firstPass: l.settings}
		err = l.loadAll()
	}
	r.Config = &Config{l.settings}
	return err
}

func (l *configLoader) loadAll() error {
	if !parseBool(l.getenv("GIT_CONFIG_NOSYSTEM")) {
		system := "/etc/gitconfig"
		if programFiles := l.getenv("ProgramFiles"); programFiles != "" {
			system = filepath.Join(programFiles, "Git", system)
		}
		l.includeFile(cmp.Or(l.getenv("GIT_CONFIG_SYSTEM"), system), 0)
	}
	if global := l.getenv("GIT_CONFIG_GLOBAL"); global != "" {
		l.includeFile(global, 0)
	} else {
		l.includeFile(l.getUserFilePath("config"), 0)
		l.includeFile(l.expandHome("~/.gitconfig"), 0)
	}
	for _, name := range []string{filepath.Join(l.commonDir, "config"), filepath.Join(l.dir, "config.worktree")} {
		content, err := readOptional(name)
		if err != nil {
			return err
		}
		settings, err := ParseConfig(content)
		if err != nil {
			return fmt.Errorf("the repository's Git configuration: %w", err)
		}
		l.addSettings(filepath.Dir(name), settings, 0)
	}
	settings, err := l.readEnvironment()
	l.addSettings(l.dir, settings, 0)
	return err
}

// readEnvironment returns the settings of GIT_CONFIG_COUNT, GIT_CONFIG_KEY_n and GIT_CONFIG_VALUE_n.
func (l *configLoader) readEnvironment() ([]Setting, error) {
	count, err := strconv.ParseUint(cmp.Or(l.getenv("GIT_CONFIG_COUNT"), "0"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("GIT_CONFIG_COUNT: %w", err)
	}
	var settings []Setting
	for i := range count {
		suffix := strconv.FormatUint(i, 10)
		section, subsection, key, isValid := splitSettingName(l.getenv("GIT_CONFIG_KEY_" + suffix))
		if !isValid {
			return nil, fmt.Errorf("GIT_CONFIG_KEY_%d is not of the form section.key", i)
		}
		settings = append(settings, Setting{section, subsection, key, l.getenv("GIT_CONFIG_VALUE_" + suffix)})
	}
	return settings, nil
}

// includeFile adds the settings of a system, global or included file, up to its first syntax error.
func (l *configLoader) includeFile(name string, depth int) {
	const maxIncludeDepth = 10
	if content, err := os.ReadFile(name); err == nil && depth <= maxIncludeDepth {
		settings, _ := ParseConfig(content)
		l.addSettings(filepath.Dir(name), settings, depth)
	}
}

// addSettings appends settings, which come from a file in dir, and follows their includes.
func (l *configLoader) addSettings(dir string, settings []Setting, depth int) {
	for _, s := range settings {
		l.settings = append(l.settings, s)
		if s.Key == "path" && (s.Section == "include" && s.Subsection == "" || s.Section == "includeif" && l.matchesIncludeIf(dir, s.Subsection)) {
			l.includeFile(resolvePath(dir, l.expandHome(s.Value)), depth+1)
		}
	}
}

// matchesIncludeIf evaluates the condition of an includeIf section of a file in dir.
func (l *configLoader) matchesIncludeIf(dir, condition string) bool {
	if pattern, found := strings.CutPrefix(condition, "hasconfig:remote.*.url:"); found {
		l.usesHasConfig = true
		return slices.ContainsFunc(l.firstPass, func(s Setting) bool {
			return s.Section == "remote" && s.Key == "url" && doublestar.MatchUnvalidated(pattern, s.Value)
		})
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if kind == "onbranch" {
		if strings.HasSuffix(pattern, "/**") { // In Git, "a/**" does not match "a".
			pattern += "/*"
		}
		branch, isOnBranch := strings.CutPrefix(readFirstLine(filepath.Join(l.dir, "HEAD")), "ref: refs/heads/")
		return isOnBranch && doublestar.MatchUnvalidated(pattern, branch)
	}
	if strings.HasPrefix(pattern, "./") {
		pattern = dir + pattern[1:]
	}
	pattern, gitDir := filepath.ToSlash(l.expandHome(pattern)), filepath.ToSlash(l.dir)
	if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	if kind == "gitdir/i" {
		kind, pattern, gitDir = "gitdir", strings.ToLower(pattern), strings.ToLower(gitDir)
	}
	return kind == "gitdir" && doublestar.MatchUnvalidated(pattern, gitDir)
}
