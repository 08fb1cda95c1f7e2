package fleet

// CodeLFSPointer is about a file whose content is kept outside Git.
var CodeLFSPointer = registerCode("source.lfs-pointer", Warning,
	"A file that a render reads is a Git LFS pointer. Its content is not fetched, so the output differs from Argo CD's where that has LFS enabled.",
	"Commit the file without LFS, or keep it out of the source, as with .helmignore.")
