// Package input tracks the inputs of a render.
//
// A source's planner reads the repository through a [View], and adds a [File] or a [Bundle] to the job for every input. The job
// references content by digest and is the render's only input, so its hash is the key for the render cache and for changed-only diffs.
// A [ReadSet] records the paths that the plan depended on.
package input
