package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
)

// The versions that the renderer is built with. The consumers do not link these modules, so their build
// information omits them. A test checks the constants against go.mod.
const (
	argoCDVersion = "v3.6.7"
	helm3Version  = "v3.22.2"
	helm4Version  = "v4.3.3"
	// kustomizeVersion is the Kustomize CLI release that corresponds to the linked library.
	kustomizeVersion = "v5.8.2"
)

// version is set by the linker in a release.
var version string

func getOwnVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(version, module, "(devel)")
}

func printVersion(w io.Writer, name string) error {
	_, err := fmt.Fprintf(w, "%s %s\nArgo CD %s\nHelm %s and %s\nKustomize %s\n",
		name, getOwnVersion(), argoCDVersion, helm3Version, helm4Version, kustomizeVersion)
	return err
}
