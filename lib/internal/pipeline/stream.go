package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check/project"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// streamWriter writes what comes between the Header and the End, in order.
type streamWriter struct {
	sink             fleet.Sink
	paired           bool
	applicationCount int
	// err is the first error of the sink. Nothing is written after it.
	err error

	recorder
	selection *selection
	// sides are those that are written, the base first.
	sides   []*discoveredSide
	written map[writtenApplication]*discover.Application
}

func (s *streamWriter) writeRecord(record fleet.Record) {
	if s.err == nil {
		s.err = s.sink.Write(record)
	}
}

func (s *streamWriter) write(ctx context.Context, r *run) (err error) {
	s.request, s.checks = r.request, newChecks(r)
	if s.selection, err = newSelection(s.request.Options); err != nil {
		return err
	}
	// Strict counts failures on both sides, so it needs every record.
	s.changedOnly = s.paired && !s.request.RenderUnchanged && !s.request.Strict && len(s.request.Checks) == 0
	sides, environments, err := s.discover(ctx, r)
	if err != nil {
		return err
	}
	s.policy = diagnosticPolicy{cmp.Or(sides.base, sides.head).Config.Diagnostics, s.request.Strict}
	underBaseline, err := r.discoverUnderBaselineConfiguration(ctx, sides)
	if err != nil {
		return fmt.Errorf("with the baseline's configuration: %w", err)
	}
	selected := slices.Concat(parallel.Map(environments, func(env *environment) []*applicationPair { return s.selection.apply(ctx, env) })...)
	own := selectShard(selected, s.request.Shard)
	if err := s.verifyPrediction(ctx, own); err != nil {
		return err
	}
	files := newCoverageRequest(s.request, s.selection, sides, underBaseline)
	classify := startInBackground(func() ([]fleet.Coverage, error) { return files.classify(ctx) })
	defer func() { _, _ = classify() }() // It reads the trees, which are about to close.
	digestUnknownInputs := startInBackground(func() (string, error) { return files.digestUnknownInputs(ctx) })
	// The Settings come first, but the Applications are evaluated while the digest is computed.
	writeSettings := sync.OnceFunc(func() {
		unknownInputs, err := digestUnknownInputs()
		s.err = cmp.Or(s.err, err)
		for _, side := range s.sides {
			s.writeSettings(ctx, side, unknownInputs)
		}
	})
	s.writeApplications(ctx, own, writeSettings, r.cancel)
	if includesControlPlane(s.request) && s.request.Shard.Index <= 1 {
		s.writeEntries(ctx, environments)
		for _, side := range s.sides {
			for _, record := range side.listControlPlane(ctx, listFleets(sides), s.request.ShowSecrets) {
				s.writeRecord(record)
			}
		}
	}
	if underBaseline != nil && !s.request.List && s.request.Shard.Index <= 1 {
		for _, record := range s.listBaselineComparisons(ctx, pairEnvironments(sides.head, sides.base), underBaseline) {
			s.writeRecord(record)
		}
	}
	for _, side := range s.sides {
		s.writeFailures(side, sides)
	}
	for _, side := range s.sides {
		s.writeFindings(ctx, side, own)
	}
	changed, err := classify()
	for _, file := range changed {
		if file.Status == fleet.CoverageUnreached {
			s.writeRecord(&fleet.Unreached{File: file.File, Hint: file.Reason})
		}
	}
	for _, file := range changed {
		s.writeRecord(&file)
	}
	if s.request.CacheEvents {
		for _, event := range r.fetcher.Events() {
			s.writeRecord(&event)
		}
	}
	if s.request.PluginEvents || s.request.EnablePlugins {
		for _, event := range r.evaluator.Executor.ListPluginEvents() {
			s.writeRecord(&event)
		}
	}
	r.commitToCache(ctx, sides, underBaseline)
	return cmp.Or(s.err, err, s.checkNotEmpty(sides.head, environments, len(selected)))
}

// discover finds the fleets and pairs their environments. A shard, and --app without a
// baseline, first predict which sources matter; a name that is then missing ends the prediction.
func (s *streamWriter) discover(ctx context.Context, r *run) (*sidePair, []*environment, error) {
	isSharded := s.request.Shard.Count > 0
	r.evaluator.Options.Predicts = isSharded && !s.request.List && s.selection.selectsAll() || len(s.request.Apps) > 0 && r.trees.Base == nil && len(s.request.Checks) == 0
	for {
		sides, err := r.discoverSides(ctx)
		if err != nil {
			return nil, nil, err
		}
		environments := s.selectSides(sides.head, sides.base)
		if _, isMissing := s.selection.findUnmatchedName(environments); !isMissing || !r.evaluator.Options.Predicts {
			return sides, environments, nil
		}
		r.evaluator.Options.Predicts = false
	}
}

// verifyPrediction checks the pairs that this shard owns, so that the shards together are exact.
func (s *streamWriter) verifyPrediction(ctx context.Context, pairs []*applicationPair) error {
	if s.request.Shard.Count == 0 || !s.selection.selectsAll() {
		return nil
	}
	return cmp.Or(parallel.Map(pairs, func(u *applicationPair) (err error) {
		for _, h := range u.listSides() {
			for _, app := range h.apps {
				err = cmp.Or(err, h.fleet.VerifyPrediction(ctx, app))
			}
		}
		return err
	})...)
}

// listFleets returns the fleets of all sides. An element of pairs may be nil.
func listFleets(pairs ...*sidePair) (fleets []*evaluate.Fleet) {
	for _, pair := range pairs {
		if pair != nil {
			for _, side := range pair.list() {
				fleets = append(fleets, side.fleets...)
			}
		}
	}
	return fleets
}

func startInBackground[T any](do func() (T, error)) func() (T, error) {
	result := sync.OnceValues(do)
	go func() { _, _ = result() }()
	return result
}

// selectSides chooses the sides to write, and pairs their environments.
func (s *streamWriter) selectSides(head, base *discoveredSide) []*environment {
	switch {
	case s.paired:
		s.sides = []*discoveredSide{base, head}
		return pairEnvironments(head, base)
	case s.request.BaselineOnly:
		baseAsHead := *base
		baseAsHead.name = fleet.Head
		head = &baseAsHead
	}
	s.sides = []*discoveredSide{head}
	return pairEnvironments(head, nil)
}

func (s *streamWriter) writeSettings(ctx context.Context, side *discoveredSide, unknownInputs string) {
	record := fleet.Settings{
		UnknownInputs: unknownInputs,
		Side:          side.name,
		Revision:      side.Tree.Snapshot.Revision,
		Tree:          side.Tree.Description,
		Policy:        toDiffPolicy(side.Config.Diff),
	}
	active := slices.DeleteFunc(slices.Clone(side.fleets), func(f *evaluate.Fleet) bool { return !f.IsSelected() || f.AllRootsFailed() })
	if len(active) == 0 {
		record.ArgoCDVersion = cmp.Or(s.request.ArgoCDVersion, discover.DefaultArgoCDVersion)
		record.KubeVersion = cmp.Or(s.request.KubeVersion, kube.DefaultVersion)
		s.writeRecord(&record)
	}
	for _, f := range active {
		record := record
		record.Environment, record.Inferred = f.Name, f.Inferred
		record.ArgoCDVersion, record.VersionReason, record.KubeVersion = f.ArgoCDVersion, f.VersionReason, f.GetDefaultKubeVersion()
		record.Installation = f.Settings.Summarize()
		record.SetPolicies = listSetPolicies(f)
		if slices.Contains(s.request.Checks, fleet.CheckProjects) {
			record.Installation.Projects = project.SummarizeProjects(ctx, f)
		}
		for _, root := range f.Roots {
			record.Entries = append(record.Entries, root.String())
		}
		s.writeRecord(&record)
	}
}

// markChanged sets the reasons of pairs, if the stream needs them.
func (s *streamWriter) markChanged(ctx context.Context, pairs []*applicationPair) {
	if s.paired && !s.request.List && (s.changedOnly || s.request.Explain) {
		markChanged(ctx, pairs)
	}
}

// writeApplications calls writeFirst before any record, and cancel if the sink fails, so that the renders in flight end promptly.
func (s *streamWriter) writeApplications(ctx context.Context, own []*applicationPair, writeFirst func(), cancel context.CancelFunc) {
	s.markChanged(ctx, own)
	s.recordWritten(own)
	for records := range parallel.Stream(own, func(u *applicationPair) []*fleet.Application { return s.buildRecords(ctx, u) }) {
		writeFirst()
		if s.err = cmp.Or(s.err, ctx.Err()); s.err != nil {
			cancel()
			break
		}
		for _, record := range records {
			s.writeRecord(record)
			s.applicationCount++
		}
	}
	writeFirst()
}

func (s *streamWriter) writeEntries(ctx context.Context, environments []*environment) {
	for _, env := range environments {
		s.markChanged(ctx, env.entries)
		for _, u := range env.entries {
			for _, record := range s.buildRecords(ctx, u) {
				if len(record.Manifests) > 0 {
					record.Object, record.Destination = nil, fleet.Destination{}
					s.writeRecord((*fleet.Entry)(record))
				}
			}
		}
	}
}

// writeFailures writes the ApplicationSets and roots whose Applications are unknown.
func (s *streamWriter) writeFailures(own *discoveredSide, sides *sidePair) {
	for _, f := range own.fleets {
		if !f.IsSelected() || !slices.ContainsFunc(s.sides, func(other *discoveredSide) bool {
			counterpart := other.getFleet(f.Name)
			return counterpart == nil || s.selection.MayMiss(counterpart)
		}) {
			continue
		}
		scope := fleet.Scope{Side: own.name, Environment: f.Name}
		for _, failed := range f.FailedSets {
			set := *failed.Record
			set.Scope, set.Error = scope, s.maskText(set.Error, failed.JSON)
			if sides.base != nil && own.Repository == sides.base.Repository && discover.ContainsObject(evaluate.Unwrap(sides.head.fleets), failed.JSON) {
				set.External = false // Argo CD has the same ApplicationSet on both sides; coverage accounts for its files.
			}
			s.writeRecord(&set)
		}
		for _, failed := range f.FailedRoots {
			root := *failed
			root.Scope, root.Error = scope, s.maskText(root.Error, nil)
			s.writeRecord(&root)
		}
	}
}

func (s *streamWriter) writeFindings(ctx context.Context, side *discoveredSide, own []*applicationPair) {
	findings := slices.Concat(side.findings, side.SkipNotes)
	for _, f := range side.fleets {
		if !f.IsSelected() {
			continue
		}
		var broken []fleet.Diagnostic
		if s.paired && !s.request.List {
			broken = findBrokenReferences(ctx, f, own)
		}
		for _, d := range slices.Concat(f.Diagnostics, broken, diffrules.CheckGlobalRules(f.Settings), s.checkFleet(ctx, f)) {
			d.Environment = f.Name
			findings = append(findings, d)
		}
	}
	for _, d := range s.policy.apply(findings) {
		d.Side, d.Message = side.name, s.maskText(d.Message, nil)
		s.writeRecord(&d)
	}
}

// checkNotEmpty returns an error if no Application was found or selected, unless a failure explains that.
func (s *streamWriter) checkNotEmpty(head *discoveredSide, environments []*environment, selected int) error {
	found, failed := 0, false
	for _, env := range environments {
		found += len(env.applications)
		failed = failed || env.head != nil && !env.head.AllRootsFailed() && len(env.head.FailedSets)+len(env.head.FailedRoots) > 0
	}
	name, unmatched := s.selection.findUnmatchedName(environments)
	switch {
	case s.request.AllowEmpty || failed:
		return nil
	case found == 0:
		return errors.New("no Application was found" + head.DescribeEmptyResult(evaluate.Unwrap(head.fleets)))
	case unmatched:
		return fmt.Errorf("--app %s: none of the %d Applications has that name; kubectl drydock-render --list shows them", name, found)
	case selected == 0:
		return fmt.Errorf("none of the %d Applications is selected; --allow-empty accepts that", found)
	}
	return nil
}
