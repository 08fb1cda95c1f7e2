package mask

import "strings"

// isProtectedField reports whether identity, risk, image or discovery code reads the
// field key of object, which is the value of parent. Only URL credentials are masked in it.
func isProtectedField(parent, key string, object map[string]any) bool {
	switch key {
	case "apiVersion", "kind", "roleRef", "subjects", "hostPath", "capabilities", "replicas", "matchLabels", "matchExpressions",
		"volumeClaimTemplates", "serviceName", "storageClassName", "accessModes", "clusterIP", "provisioner", "finalizers",
		"syncPolicy", "syncOptions", "resourceHealthChecks", "apiGroups", "verbs", "resourceNames", "nonResourceURLs":
		return true
	case "image":
		_, isString := object[key].(string)
		return isString
	case "reference":
		return parent == "image"
	case "name", "namespace", "generateName":
		return isOneOf(parent, "metadata destination containers initContainers ephemeralContainers env")
	case "server":
		return parent == "destination"
	case "selector":
		return parent == "spec"
	case "resources":
		return parent == "rules"
	case "type":
		return isSecretObject(object) || parent == "updateStrategy"
	}
	switch parent {
	case "annotations":
		return strings.HasPrefix(key, "argocd.argoproj.io/") || strings.HasPrefix(key, "helm.sh/")
	case "data", "extraConfig":
		// The health scripts and comparison rules of argocd-cm.
		return strings.HasPrefix(key, "resource.customizations") || strings.HasPrefix(key, "resource.sensitive")
	}
	return false
}
