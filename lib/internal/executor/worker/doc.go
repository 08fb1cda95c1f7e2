// Package worker runs render jobs in a subprocess that can be killed.
//
// A template can overflow the stack or loop forever, and Kustomize can exit the process, so a goroutine does not isolate a job. A
// worker is a second instance of this executable. It runs many jobs concurrently, and they share its caches. If it crashes, its jobs
// are retried serially in another worker to identify the job that caused the crash.
package worker
