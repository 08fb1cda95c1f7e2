// Package report writes a diff.Result as text, Markdown or HTML. All three formats use the same outline, in
// which a change that several Applications share appears once.
package report
