package fleet

// Findings that a consumer derives from a record's status.
var (
	CodeOutcomeFailed = registerCode("application.failed", Error,
		"An Application does not render. Argo CD could not sync it either, unless the cause is a source that drydock cannot access.",
		"Fix the cause that the message names; `kubectl drydock-render --app NAME` renders it alone.")
	CodeOutcomeSkipped = registerCode("application.skipped", Warning,
		"An Application was not rendered, so nothing is known about what it deploys.",
		"Supply what the message says is missing.")
	CodeOutcomeSetFailed = registerCode("appset.failed", Error,
		"An ApplicationSet does not expand, so its Applications are unknown.",
		"Fix the generator or the template that the message names, or supply the fixture that it asks for.")
	CodeOutcomeRootFailed = registerCode("root.failed", Error,
		"A file or an entry that should contain Argo CD objects does not parse or render. It is only a note if the root was inferred.",
		"Repair it, or name the real roots with --entry.")
)
