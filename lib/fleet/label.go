package fleet

// ID returns the Application's name within its environment.
func (a *Application) ID() Name { return Name{a.Namespace, a.Name} }

// FormatWithEnvironment returns "namespace/name (environment)", or "namespace/name" if environment is empty.
func (n Name) FormatWithEnvironment(environment string) string {
	if environment == "" {
		return n.String()
	}
	return n.String() + " (" + environment + ")"
}
