package fleet

// Wardn Apps are written as [Application] records whose Object has the API group WardnGroup.
const (
	WardnGroup = "cd.wardn.space"
	// WardnLabel contains the App's name on each object that Wardn applies.
	WardnLabel = WardnGroup + "/app"
)
