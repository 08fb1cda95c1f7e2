// Package fleet defines the stream that joins the four plugins: the request
// that the renderer answers, its records, and their Reader and Writer.
//
// A stream is JSON Lines: a [Header]; a [Settings] record for each side and
// environment; [Application] and [ApplicationSet] records; any [Diagnostic],
// [Unreached] and [Event] records; and an [End]. Applications are ordered by
// environment, namespace and name, and in a paired stream the base records of
// an identity come just before its new ones.
package fleet
