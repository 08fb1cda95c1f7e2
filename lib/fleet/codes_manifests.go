package fleet

// Findings about the documents of a source.
var (
	CodeRepeatedResource = registerCode("resource.repeated", Warning,
		"An Application renders one resource more than once. Argo CD applies the last.",
		"Remove the earlier copies, unless a later source is meant to replace them.")
	CodeDocumentSkipped = registerCode("directory.document-skipped", Warning,
		"A file of a directory source contains a document that is not a manifest.",
		"Complete or repair it, or leave the file out with directory.exclude or a +argocd:skip-file-rendering comment.")
)
