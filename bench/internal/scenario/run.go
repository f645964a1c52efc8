package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/e2e/stack"
)

// suite is what the set-ups of one run share.
type suite struct {
	Options
	chosen []scenario
	report *report.Report
	// dir holds the data and the scratch files.
	dir   string
	links load.Links
	// visits is the Zipf mix of the links.
	visits load.Script
	cores  rig.Cores
	// floor is nil when the load goes to someone's deployment.
	floor *rig.Baseline
}

// Run measures, prints to out and saves the report. A missed target is not an error; a wrong answer or count is.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	s := &suite{Options: o, links: load.Links{Salt: rand.Uint32()}}
	if s.chosen, err = choose(o.Only, o.URL != nil); err != nil {
		return err
	}
	if o.URL == nil {
		if s.cores, err = rig.DivideCores(); err != nil {
			return err
		}
	}
	// Not the system's temporary folder, which may be in memory, where syncing is free.
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp(o.Out, "_data-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	s.visits = load.Script{Method: "GET", Paths: s.links.Paths(load.Zipf(o.Links, 5*o.Links)), Visitors: load.Visitors(), Status: 302}
	s.report = report.New(out, rig.DescribeMachine(), o.method(s.cores))

	if o.URL != nil {
		err = (&session{suite: s, name: "deployment", api: rig.API{URL: o.URL.String(), Key: o.APIKey}}).runAll(ctx)
	} else {
		err = s.runLocally(ctx)
	}
	if len(s.report.Sections) > 0 {
		err = errors.Join(err, s.report.Conclude())
		fmt.Fprintln(out, "\nThe report is", filepath.Join(o.Out, "report.html"))
	}
	return err
}

func (s *suite) runLocally(ctx context.Context) (err error) {
	if s.Bin == "" {
		if s.Bin, err = stack.Build(ctx); err != nil {
			return err
		}
	}
	if s.floor, err = rig.StartFloor(ctx, s.dir, s.cores, s.links.URL(0)); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, s.floor.Kill(), rig.Pin(context.WithoutCancel(ctx), os.Getpid(), s.cores.All))
	}()
	for _, setup := range chooseSetups(s.Setup) {
		if failure := s.runSetup(ctx, setup); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", setup, failure))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

func (s *suite) runSetup(ctx context.Context, setup stack.Setup) (err error) {
	in, err := rig.Install(ctx, setup, s.Bin, filepath.Join(s.dir, string(setup)), s.cores)
	defer func() { err = errors.Join(err, in.Kill()) }()
	if err != nil {
		return err
	}
	// The edge's log outlives the data, to explain a failure.
	defer func() {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.Out, string(setup)+".log"), []byte(in.Edge.Output()), 0o600))
	}()
	api, err := rig.SignUp(ctx, in.URL)
	if err != nil {
		return err
	}
	return (&session{suite: s, name: string(setup), api: api, local: in}).runAll(ctx)
}

// runAll creates the links and runs the scenarios. One that fails does not stop the rest.
func (s *session) runAll(ctx context.Context) (err error) {
	s.began = time.Now()
	if s.firstImport, err = s.importLinks(ctx, 0, s.Links); err != nil {
		return fmt.Errorf("creating the links: %w", err)
	}
	if s.local != nil { // standalone's memory and threads are still those of the import
		if err := s.restart(ctx); err != nil {
			return err
		}
	}
	for _, scenario := range s.chosen {
		s.report.Begin(s.name, scenario.name, scenario.about)
		if err := s.runOne(ctx, scenario); err != nil {
			s.report.Fail(err)
		}
		if err := errors.Join(s.report.Save(s.Out), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) runOne(ctx context.Context, scenario scenario) error {
	if s.local != nil {
		if err := errors.Join(s.local.AwaitShipped(ctx), s.local.Confine(ctx)); err != nil {
			return err
		}
	}
	return scenario.run(s, ctx)
}
