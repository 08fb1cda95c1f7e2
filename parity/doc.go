// Package parity has only tests. They render one repository twice: with the
// renderer's binary, and with Argo CD's repo-server and controller code, which
// runs the real helm and kustomize executables that `make tools` builds.
//
// The sources are the archives in testdata/parity. Each entry of the YAML
// files beside them is an Application: its name, or namespace/name, and its
// source or list of sources, where repoURL may be left out. Argo CD must reject exactly the
// ones whose name starts with "fails-", so that no case agrees by accident.
package parity
