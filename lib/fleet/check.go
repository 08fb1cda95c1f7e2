package fleet

// The optional checks.
const (
	// CheckProjects validates Applications against their AppProjects.
	CheckProjects Check = "projects"
	// CheckHealth runs custom health scripts against the rendered resources.
	CheckHealth Check = "health"
	// CheckSchema validates the rendered resources.
	CheckSchema Check = "schema"
	// CheckFleet finds problems that involve several Applications, such as shared resources.
	CheckFleet Check = "fleet"
)

// AllChecks lists every optional check.
func AllChecks() []Check {
	return []Check{CheckProjects, CheckHealth, CheckSchema, CheckFleet}
}
