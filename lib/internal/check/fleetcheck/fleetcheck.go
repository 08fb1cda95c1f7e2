// Package fleetcheck finds configuration that prevents a cluster from converging on
// its repository: resources with several owners, nondeterministic fields, unused
// ignore rules, and inputs whose changes do not trigger a refresh.
package fleetcheck

// maxListedNames is the maximum number of names in one message.
const maxListedNames = 3
