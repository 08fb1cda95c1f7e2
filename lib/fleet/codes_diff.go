package fleet

// The findings about comparison rules, and those of a diff.
var (
	CodeComparePointer = registerCode("compare.bad-pointer", Warning,
		"An ignoreDifferences rule has a JSON pointer that is empty or does not start with a slash. It is skipped.",
		"Write the pointer as /spec/replicas, with ~1 for a slash inside a key.")
	CodeCompareJQ = registerCode("compare.bad-jq", Warning,
		"A jqPathExpressions entry does not compile, fails, times out or selects the whole resource. It hides nothing.",
		"Try it with jq 'del(EXPRESSION)' on the manifest.")
	CodeCompareCoreGroup = registerCode("compare.core-group", Warning,
		`An ignoreDifferences rule names the group "core", which matches nothing.`,
		`Leave the group out, or set it to "".`)
	CodeCompareManagers = registerCode("compare.managed-fields", Note,
		"A managedFieldsManagers rule needs the managedFields of the live object, so it hides nothing here.",
		"Add jsonPointers for the same fields if they should not show in a diff.")
	CodeDiffPartial = registerCode("diff.partial-stream", Warning,
		"A stream contains only some of its fleet's Applications, so the others are not compared.",
		"Compare whole streams to see additions and removals.")
	CodeDiffEnvironments = registerCode("diff.environments-paired", Note,
		"Each side has one environment, under another name, and the two are compared.",
		"Nothing, if they are meant to be compared.")
	CodeDiffUpdatesNotValidated = registerCode("diff.updates-not-validated", Note,
		"Changed resources were not validated as updates, so a change to an immutable field is not reported as a risk.",
		"Let the diff render both sides, or set `diff.Options.Validate` in the Go API.")
	CodeSyncEmptied = registerCode("sync.emptied", Error,
		"The change removes every resource of an Application that prunes automatically. Automated sync stops with a SyncError and prunes nothing.",
		"Set `syncPolicy.automated.allowEmpty`, or remove the Application.")
	CodeDiffRootPassedOver = registerCode("diff.root-passed-over", Note,
		"An inferred root does not render, and the change does not modify it.",
		"Repair it, or name the real roots with --entry.")
)
