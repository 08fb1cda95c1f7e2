package settings

import (
	"encoding/json"
	"slices"
	"strings"
)

// The name suffixes of the Deployments whose flags are read.
const (
	repoServerSuffix    = "repo-server"
	setControllerSuffix = "applicationset-controller"
)

// componentOption is the flag and the environment variable through which a component reads param.
type componentOption struct {
	param, flag, variable string
	isBool                bool
}

var componentOptions = []componentOption{
	{hiddenDirectoriesParam, "--include-hidden-directories", "ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES", true},
	{escapingSymlinksParam, "--allow-oob-symlinks", "ARGOCD_REPO_SERVER_ALLOW_OUT_OF_BOUNDS_SYMLINKS", true},
	{directorySizeParam, "--max-combined-directory-manifests-size", "ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE", false},
	{setNamespacesParam, "--applicationset-namespaces", "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES", false},
	{newGlobbingParam, "--enable-new-git-file-globbing", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING", true},
	{progressiveSyncsParam, "--enable-progressive-syncs", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS", true},
}

type container struct {
	Image         string
	Command, Args []string
	Env           []struct{ Name, Value string }
}

// readDeployment records the version of a repo-server, and the parameters that a component's flags and literal variables override.
func (f *collector) readDeployment(object Object, from origin) error {
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	if err := json.Unmarshal(object.JSON, &deployment); err != nil {
		return err
	}
	overrides := map[string]string{}
	for _, c := range deployment.Spec.Template.Spec.Containers {
		if strings.HasSuffix(object.Name, repoServerSuffix) {
			f.addImageVersion(from, c.Image)
		}
		for _, option := range componentOptions {
			if value := option.findValue(c); value != "" {
				overrides[option.param] = value
			}
		}
	}
	if len(overrides) > 0 {
		f.entries = append(f.entries, settingSource{origin: from, category: categoryFlags, data: overrides})
	}
	return nil
}

// findValue returns the value that c gives o, or "". A flag overrides the variable, which is only its default.
func (o componentOption) findValue(c container) (value string) {
	for _, variable := range c.Env {
		if variable.Name == o.variable {
			value = variable.Value
		}
	}
	args := slices.Concat(c.Command, c.Args)
	for i, arg := range args {
		switch name, assigned, hasValue := strings.Cut(arg, "="); {
		case name != o.flag:
		case hasValue:
			value = assigned
		case o.isBool:
			value = "true"
		case i+1 < len(args):
			value = args[i+1]
		}
	}
	return value
}
