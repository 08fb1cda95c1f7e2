package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

func writeRow(out io.Writer, cells ...any) {
	for _, cell := range cells {
		_, _ = fmt.Fprint(out, "| ", cell, " ")
	}
	_, _ = fmt.Fprintln(out, "|")
}

// writeHeading starts a table whose columns, after the first, contain numbers.
func writeHeading(out io.Writer, titles ...any) {
	_, _ = fmt.Fprintln(out)
	writeRow(out, titles...)
	_, _ = fmt.Fprintln(out, "| --- |"+strings.Repeat(" ---: |", len(titles)-1))
}

func writeFleets(out io.Writer, all []*timings) {
	writeHeading(out, "fleet", "Applications", "objects", "Argo CD", "cold render", "warm render", "one-file diff")
	for _, t := range all {
		if t.argoCD == nil {
			writeRow(out, t.name, t.applications, t.objects, "not run", formatDuration(t.cold.median()), formatDuration(t.warm.median()), formatDuration(t.diff.median()))
			continue
		}
		argoCDResult := t.argoCD.median()
		writeRow(out, t.name, t.applications, t.objects, formatDuration(argoCDResult), formatSpeedup(argoCDResult, t.cold), formatSpeedup(argoCDResult, t.warm), formatSpeedup(2*argoCDResult, t.diff))
	}
}

func writeRemote(out io.Writer, t *remoteTimings) {
	writeHeading(out, fmt.Sprintf("%d Applications, %d remote charts, %s of latency", t.applications, t.charts, formatDuration(latency)), "time", "requests")
	writeRow(out, "first run", formatDuration(t.first.median()), t.requests[0])
	writeRow(out, "second run", formatDuration(t.second.median()), t.requests[1])
}

// formatSpeedup formats drydock's median duration and its speed-up over Argo CD.
func formatSpeedup(argoCDResult time.Duration, drydockSamples samples) string {
	return fmt.Sprintf("%s (%.1fx)", formatDuration(drydockSamples.median()), float64(argoCDResult)/float64(drydockSamples.median()))
}

func formatDuration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
