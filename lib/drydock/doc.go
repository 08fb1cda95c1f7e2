// Package drydock is the Go API. A [Client] finds the Applications of a
// repository, renders them, and compares or checks them, with no cluster.
//
// Every call takes a [fleet.Request], which holds what the command line's flags
// do. [Client.Render] and [Client.Open] give the records of package fleet one
// at a time; the other methods feed those to packages diff, images and diag.
//
// An Application that fails is part of a result, and the others are complete.
// An error means that there is no answer: a bad request, no Application at all,
// or the end of the context, which [errors.Is] finds in it.
package drydock
