// Command krewindex writes the Krew manifests of the plugins in plugins.yaml.
// It runs at the root of the repository:
//
//	krewindex -version v1.2.3    dist/plugins/NAME.yaml, for the archives in dist/checksums.txt
//	krewindex -template NAME     a template for krew-release-bot, to standard output
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	version := flag.String("version", "", "the release's tag")
	releases := flag.String("releases", "", "the URL that contains VERSION/ARCHIVE (default: the homepage's releases)")
	dist := flag.String("dist", "dist", "the directory of the archives")
	template := flag.String("template", "", "print the krew-release-bot template of this plugin")
	flag.Parse()

	c, err := readCatalog("plugins.yaml")
	switch {
	case err != nil:
	case *template != "":
		err = c.writeTemplate(os.Stdout, *template)
	default:
		err = writeIndex(c, *dist, *version, *releases)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "krewindex:", err)
		os.Exit(1)
	}
}

func writeIndex(c *catalog, dist, version, releases string) error {
	checksums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	if err != nil {
		return err
	}
	downloads, err := c.listDownloads(version, releases, string(checksums))
	if err != nil {
		return err
	}
	index := filepath.Join(dist, "plugins")
	if err := os.MkdirAll(index, 0o755); err != nil {
		return err
	}
	for _, p := range c.Plugins {
		file, err := os.Create(filepath.Join(index, p.Name+".yaml"))
		if err != nil {
			return err
		}
		if err := errors.Join(c.writeManifest(file, p, version, downloads), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
