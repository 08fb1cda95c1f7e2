package wardn

import (
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubectl-drydock/drydock/lib/render"
)

// readRenderOptions returns the manifest type, substitution variables, and Helm and Kustomize options of git.
func readRenderOptions(git *mapReader) render.Wardn {
	options := render.Wardn{Variables: git.readMap("substitution").readStringMap()}
	switch name := git.readString("manifestType"); name {
	case "", "Auto":
	case "Raw":
		options.Type = v1alpha1.ApplicationSourceTypeDirectory
	case "Helm", "Kustomize":
		options.Type = v1alpha1.ApplicationSourceType(name)
	default:
		git.addError("manifestType", "must be Raw, Kustomize, Helm or Auto")
	}
	if helm := git.readMap("helm"); helm.hasFields() {
		options.Helm = readHelmOptions(helm)
	}
	if kustomize := git.readMap("kustomize"); kustomize.hasFields() {
		options.Kustomize = &v1alpha1.ApplicationSourceKustomize{NamePrefix: kustomize.readString("namePrefix"), Components: kustomize.readStringList("components")}
		for _, image := range kustomize.readStringList("images") {
			if pin, isPin := parseImagePin(image); isPin {
				options.Pins = append(options.Pins, pin)
				image = formatImageArgument(pin)
			}
			options.Kustomize.Images = append(options.Kustomize.Images, v1alpha1.KustomizeImage(escapeDollarSigns(image)))
		}
	}
	return options
}

func readHelmOptions(helm *mapReader) *v1alpha1.ApplicationSourceHelm {
	options := &v1alpha1.ApplicationSourceHelm{ReleaseName: helm.readString("releaseName"), Values: helm.readString("inlineValues")}
	switch file := helm.readString("valuesFile"); {
	case strings.Contains(file, "://"):
		helm.addError("valuesFile", "must be a file of the repository")
	case file != "":
		options.ValueFiles = []string{escapeDollarSigns(file)}
	}
	return options
}

// parseImagePin parses "repository=tag" or "repository=digest". Kustomize and Argo CD would interpret the tag as a new image name.
func parseImagePin(image string) (pin types.Image, isPin bool) {
	name, version, _ := strings.Cut(image, "=")
	switch digest := strings.TrimPrefix(version, "@"); {
	case strings.HasPrefix(digest, "sha256:"):
		return types.Image{Name: name, Digest: digest}, true
	case version == "" || strings.ContainsAny(version, "/@"):
		return types.Image{}, false
	}
	// The colon in ${TAG:=v1} is not a tag separator.
	return types.Image{Name: name, NewTag: version}, !strings.Contains(strings.NewReplacer(":=", "", ":-", "").Replace(version), ":")
}

// formatImageArgument formats pin for "kustomize edit set image", where * keeps the kustomization's newName.
func formatImageArgument(pin types.Image) string {
	if pin.Digest != "" {
		return pin.Name + "=*@" + pin.Digest
	}
	return pin.Name + "=*:" + pin.NewTag
}

// escapeDollarSigns escapes each $ in text, so that it is not expanded as an Argo CD build environment variable.
func escapeDollarSigns(text string) string { return strings.ReplaceAll(text, "$", "$$") }
