package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// catalog is plugins.yaml.
type catalog struct {
	Homepage  string     `yaml:"homepage"`
	Platforms []platform `yaml:"platforms"`
	Files     []string   `yaml:"files"`
	Plugins   []plugin   `yaml:"plugins"`
}

type plugin struct {
	Name             string   `yaml:"name"`
	Binary           string   `yaml:"binary"`
	Companions       []string `yaml:"companions"`
	ShortDescription string   `yaml:"shortDescription"`
	Description      string   `yaml:"description"`
	Caveats          string   `yaml:"caveats"`
}

// platform is spelled as in "linux_amd64".
type platform string

func (p platform) OS() string   { return strings.Split(string(p), "_")[0] }
func (p platform) Arch() string { return strings.TrimPrefix(string(p), p.OS()+"_") }

// Program returns the name of an executable's file.
func (p platform) Program(name string) string {
	if p.OS() == "windows" {
		return name + ".exe"
	}
	return name
}

func (p platform) formatArchiveName(version string) string {
	extension := "tar.gz"
	if p.OS() == "windows" {
		extension = "zip"
	}
	return fmt.Sprintf("drydock_%s_%s.%s", version, p, extension)
}

func readCatalog(name string) (*catalog, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder, c := yaml.NewDecoder(file), new(catalog)
	decoder.KnownFields(true)
	if err := decoder.Decode(c); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// download is the archive of one platform.
type download struct {
	Platform platform
	// Location is the lines of a manifest that give its URL and digest.
	Location string
}

func (c *catalog) formatURL(releases, version string, p platform) string {
	return cmp.Or(releases, c.Homepage+"/releases/download") + "/" + version + "/" + p.formatArchiveName(version)
}

// listDownloads lists the platforms that have an archive in checksums, which is in sha256sum's format.
func (c *catalog) listDownloads(version, releases, checksums string) ([]download, error) {
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(version) {
		return nil, fmt.Errorf("the version is %q, and Krew needs one like v1.2.3", version)
	}
	var found []download
	fields := strings.Fields(checksums)
	for _, p := range c.Platforms {
		if at := slices.Index(fields, p.formatArchiveName(version)); at > 0 {
			found = append(found, download{p, fmt.Sprintf("uri: %s\n    sha256: %q", c.formatURL(releases, version, p), fields[at-1])})
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the checksums name no archive of %s", version)
	}
	return found, nil
}
