package pair_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

type records []fleet.Record

func (r *records) Read() (fleet.Record, error) {
	if len(*r) == 0 {
		return nil, io.EOF
	}
	first := (*r)[0]
	*r = (*r)[1:]
	return first, nil
}

// parseRecords reads records written as "name key=value ...". A name may start with "set:" or "root:".
func parseRecords(streamSide fleet.Side, specs []string) (all records) {
	for _, spec := range specs {
		words, f := strings.Fields(spec), map[string]string{"status": "PASS"}
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			f[key] = value
		}
		scope, status := fleet.Scope{Side: streamSide, Environment: f["env"]}, fleet.Status(f["status"])
		origin := fleet.Origin{File: f["file"], Parent: fleet.Name{Name: f["parent"]}, Set: fleet.Name{Name: f["set"]}}
		switch kind, name, _ := strings.Cut(words[0], ":"); kind {
		case "set":
			all = append(all, &fleet.ApplicationSet{Scope: scope, Name: name, Status: status, Inputs: f["inputs"]})
		case "root":
			all = append(all, &fleet.Root{Scope: scope, Path: name, Status: status, Inputs: f["inputs"], Optional: f["optional"] != ""})
		default:
			all = append(all, &fleet.Application{Scope: scope, Name: kind, Status: status, Inputs: f["inputs"], Digest: f["id"], Origin: origin, Destination: fleet.Destination{Name: f["cluster"]}})
		}
	}
	return all
}

func newShuffledStream(r *rand.Rand, header *fleet.Header, missing int, body records) fleet.Source {
	r.Shuffle(len(body), func(i, j int) { body[i], body[j] = body[j], body[i] })
	end := &fleet.End{Applications: missing}
	for _, record := range body {
		if record.Kind() == "Application" {
			end.Applications++
		}
	}
	all := slices.Concat(records{header}, body, records{end})
	return &all
}

func describePairs(before, after fleet.Source) string {
	names := []string{"unchanged", "rendered", "added", "removed", "failed", "fixed", "not-checked"}
	var lines []string
	overview, err := pair.Walk(before, after, func(p pair.Pair) error {
		line := p.Latest().Name + " " + names[p.State]
		if p.Old != nil && p.New != nil && p.Old.Digest != "" {
			line += fmt.Sprintf(" %s>%s", p.Old.Digest, p.New.Digest)
		}
		lines = append(lines, line)
		return nil
	})
	if err != nil {
		return err.Error()
	}
	for _, p := range overview.Problems {
		lines = append(lines, p.Kind+" "+p.Name+" "+names[p.State])
	}
	for _, d := range overview.Diagnostics {
		lines = append(lines, string(d.Code))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func TestPairingIsIndependentOfOrderAndStreamLayout(t *testing.T) {
	for name, c := range map[string]struct{ old, new, expected string }{
		"plain":                     {"a; b", "b; c", "a removed, b rendered, c added"},
		"twins by destination":      {"a cluster=x id=1; a cluster=y id=2", "a cluster=y file=f id=3; a cluster=z id=4; a cluster=x id=5", "a added, a rendered 1>5, a rendered 2>3"},
		"twins by origin":           {"a file=f id=1; a file=g id=2", "a file=g cluster=x id=3; a file=f cluster=y id=4", "a rendered 1>4, a rendered 2>3"},
		"environments stay apart":   {"a env=p id=1; a env=q", "a env=p id=2; a env=r", "a added, a removed, a rendered 1>2"},
		"the only one is renamed":   {"a env=p", "a env=q", "a rendered, diff.environments-paired"},
		"the unnamed one is named":  {"a cluster=y id=1", "a env=p cluster=x id=2; a env=q cluster=y id=3", "a added, a rendered 1>3"},
		"failures":                  {"a; b status=FAIL; c status=FAIL; d status=FAIL inputs=1; e status=FAIL inputs=1", "a status=FAIL; b; c status=FAIL; d status=FAIL inputs=1; e status=FAIL inputs=2", "a failed, b fixed, c failed, d not-checked, e failed"},
		"skipped":                   {"a; b parent=a", "a status=SKIPPED", "a not-checked, b not-checked"},
		"below a failed parent":     {"a; b parent=a; c parent=b; d", "a status=FAIL", "a failed, b failed, c failed, d removed"},
		"below a repaired parent":   {"a status=FAIL", "a; b parent=a; c parent=b; d", "a fixed, b fixed, c fixed, d added"},
		"below a removed parent":    {"a parent=b; b parent=a", "c", "a removed, b removed, c added"},
		"below a failed set":        {"a set=s; b parent=a", "set:s status=FAIL", "ApplicationSet s failed, a failed, b failed"},
		"below a failed root":       {"a file=f env=p", "root:f status=FAIL; b env=p", "Root f failed, a failed, b added"},
		"a set that was broken too": {"set:s status=FAIL inputs=1", "set:s status=FAIL inputs=1", "ApplicationSet s not-checked"},
		"optional roots":            {"root:f status=FAIL inputs=1 optional=y", "root:f status=FAIL inputs=1 optional=y; root:g status=FAIL optional=y", "Root g failed, diff.root-passed-over"},
	} {
		oldApps, newApps := strings.Split(c.old, ";"), strings.Split(c.new, ";")
		r := rand.New(rand.NewPCG(1, 2))
		for range 20 {
			paired := describePairs(nil, newShuffledStream(r, &fleet.Header{Paired: true}, 0, append(parseRecords(fleet.Base, oldApps), parseRecords(fleet.Head, newApps)...)))
			unpaired := describePairs(newShuffledStream(r, &fleet.Header{}, 0, parseRecords(fleet.Head, oldApps)), newShuffledStream(r, &fleet.Header{}, 0, parseRecords(fleet.Head, newApps)))
			if paired != c.expected || unpaired != c.expected {
				t.Fatalf("%s:\npaired %s\napart  %s\nwant   %s", name, paired, unpaired, c.expected)
			}
		}
	}
}

func TestPartialStreamReportsNoRemovals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for expected, after := range map[string]fleet.Source{
		"a rendered, c added, diff.partial-stream":                           newShuffledStream(r, &fleet.Header{}, 1, parseRecords(fleet.Head, []string{"a", "c"})),
		"a rendered, diff.partial-stream":                                    newShuffledStream(r, &fleet.Header{Options: fleet.Options{Apps: []string{"a"}}}, 0, parseRecords(fleet.Head, []string{"a"})),
		"the stream only lists Applications: render it again without --list": newShuffledStream(r, &fleet.Header{Listed: true}, 0, nil),
	} {
		if actual := describePairs(newShuffledStream(r, &fleet.Header{}, 0, parseRecords(fleet.Head, []string{"a", "b"})), after); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}
