package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/argoproj/argo-cd/v3/common"
)

// readObject records the settings that object defines.
func (f *collector) readObject(object Object) {
	from := origin{namespace: object.Namespace, description: object.File, file: object.File, line: object.Line, consumers: object.Consumers}
	if object.Rendered {
		from.precedence, from.destination = rendered, object.Destination
		from.namespace = cmp.Or(object.Namespace, object.Destination.Namespace)
		from.description = "the output of " + object.From
	}
	if DefinesPlugin(object.Manifest) {
		f.readPlugins(object.Manifest, from)
		return
	}
	var err error
	switch object.Kind {
	case "ConfigMap":
		err = f.readConfigMap(object, from)
	case "Secret":
		err = f.readSecret(object, from)
	case "Deployment":
		err = f.readDeployment(object, from)
	case "ArgoCD":
		err = f.readOperator(object, from)
	case "AppProject":
		f.readProject(object, from)
	}
	if err != nil {
		f.reportInvalid(from, object.Kind+" "+object.Name, err)
	}
}

// readProject records an AppProject, which Argo CD reads only from the controller's namespace.
func (f *collector) readProject(object Object, from origin) {
	var project struct {
		Spec struct{ SourceNamespaces []string }
	}
	_ = json.Unmarshal(object.JSON, &project) // The project check reports a malformed one.
	f.entries = append(f.entries, settingSource{origin: from, category: categoryProject, name: object.Name, sourceNamespaces: project.Spec.SourceNamespaces})
}

func (f *collector) readConfigMap(object Object, from origin) error {
	var configMap struct {
		Metadata struct{ Labels map[string]any }
		Data     map[string]any
	}
	if err := json.Unmarshal(object.JSON, &configMap); err != nil {
		return err
	}
	category := categoryParams
	if object.Name == common.ArgoCDConfigMapName {
		category = categoryConfig
		f.addVersion(from, versionLabel, formatScalar(configMap.Metadata.Labels["app.kubernetes.io/version"]))
	}
	f.entries = append(f.entries, settingSource{origin: from, category: category, data: formatScalars(configMap.Data)})
	return nil
}

// formatScalar formats value as a ConfigMap string.
func formatScalar(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// formatScalars formats each non-null element of values.
func formatScalars(values map[string]any) map[string]string {
	formatted := make(map[string]string, len(values))
	for key, value := range values {
		if value != nil {
			formatted[key] = formatScalar(value)
		}
	}
	return formatted
}
