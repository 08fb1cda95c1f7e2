// Package discover finds the fleets in one tree of a repository: it scans for roots, infers their environments, expands
// ApplicationSets, and follows Applications that render more Applications. It returns plain data, and requests renders through
// [Inspector].
package discover
