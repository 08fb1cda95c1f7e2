package fleet

// Findings about inferring the URL of the local repository.
var (
	CodeURLAdopted = registerCode("source.url-adopted", Warning,
		"No root names a remote of this checkout, so the URL whose paths exist here was taken to be this repository.",
		"Confirm it with --repo-map URL=. or an alias in .drydock.yaml.")
	CodeURLAmbiguous = registerCode("source.url-ambiguous", Warning,
		"No root names a remote of this checkout, and several URLs could be this repository, so none was taken: their sources do not see local changes.",
		"Name the right one with --repo-map URL=. or an alias in .drydock.yaml.")
)
