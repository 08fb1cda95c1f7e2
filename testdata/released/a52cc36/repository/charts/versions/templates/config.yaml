apiVersion: v1
kind: ConfigMap
metadata: {name: versions}
data:
  kubeVersion: {{ .Capabilities.KubeVersion.Version }}
  apis: "{{ range list "default.example.com/v1" "production.example.com/v1" "monitoring.coreos.com/v1" }}{{ if $.Capabilities.APIVersions.Has . }}{{ . }}{{ end }}{{ end }}"
