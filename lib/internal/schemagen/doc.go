// Package schemagen generates the JSON Schemas of the files that drydock reads and
// writes. Its tests derive them from the Go types, so nothing here is linked
// into an executable; `go test ./lib/internal/schemagen -update` rewrites them.
package schemagen
