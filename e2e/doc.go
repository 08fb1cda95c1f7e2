// Package e2e tests the four plugins as users run them. Each file in testdata
// is a repository, the commands to run in it and their expected output, in the
// language of github.com/rogpeppe/go-internal/testscript. To run one:
//
//	go test ./e2e -run TestScripts/NAME
//
// The plugins are built by `make build`, unless DRYDOCK_BIN names a directory that
// contains them. A script has its own HOME and cache, inherits no environment
// variables, and has $EXAMPLE set to testdata/example.
//
// Executables for `exec`, and for pipes in `exec sh -c '...'`:
//
//	drydock-render, drydock-diff, drydock-images, drydock-diag   also under their full names
//	jq                                                           gojq
//
// Commands, beside those of testscript:
//
//	exits CODE PROGRAM [ARG...]   like exec, and expects exactly that exit code
//	commit [MESSAGE]              commits everything in the current directory
//	replace FILE OLD NEW          replaces text, which must be there
//	copy DIRECTORY NEW               copies a directory's content
//
// The first commit makes the repository: it is on main, its remote origin is
// https://git.example.com/org/fleet.git, and origin/main stays at that commit.
//
// `make test-install` runs the tests behind the build tag "install": every way
// to install the plugins, the GitHub Action, and the commands in the manual.
package e2e
