package settings

import argosettings "github.com/argoproj/argo-cd/v3/util/settings"

// NewManager returns a SettingsManager over s.Config, for the Argo CD functions that take one. It has no Secrets.
func (s *Settings) NewManager() *argosettings.SettingsManager {
	return newOfflineManager(s.Config)
}

// ApplicationNamespaces returns the patterns in application.namespaces. known is
// false if argocd-cmd-params-cm was not found or is empty.
func (s *Settings) ApplicationNamespaces() (patterns []string, known bool) {
	return splitList(s.Params[applicationNamespacesParam].Text), s.ParamsFound && len(s.Params) > 0
}
