package local

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// Topology is several servers that act as one engine.
type Topology struct {
	URL     string    // in the form that Waypost's settings take
	Members []*Engine // the servers that hold data
	Helpers []*Engine // Sentinels, or MongoDB's configuration server and router

	isPrimary func(context.Context, *Engine) error
}

// Primary waits until a member takes writes, and returns it. It passes over killed members, but would wait on a frozen one.
func (t *Topology) Primary(ctx context.Context) (*Engine, error) {
	var primary *Engine
	err := await(ctx, nil, func(ctx context.Context) (err error) {
		for _, primary = range t.Members {
			if err = t.isPrimary(ctx, primary); err == nil {
				break
			}
		}
		return err
	})
	return primary, err
}

// Kill kills every server.
func (t *Topology) Kill() error {
	var failures []error
	for _, e := range slices.Concat(t.Helpers, t.Members) {
		if e != nil {
			failures = append(failures, e.Kill())
		}
	}
	return errors.Join(failures...)
}

// assembled is the last step of each constructor: it leaves nothing running after a failure.
func (t *Topology) assembled(err error) (*Topology, error) {
	if err != nil {
		return nil, errors.Join(err, t.Kill())
	}
	return t, nil
}

// startEach starts count servers at once, in numbered folders. Those that fail are nil.
func startEach(o Options, name string, count int, start func(o Options, i int) (*Engine, error)) ([]*Engine, error) {
	engines := make([]*Engine, count)
	var starts errgroup.Group
	for i := range engines {
		starts.Go(func() (err error) {
			own := o
			if o.Dir != "" {
				own.Dir = filepath.Join(o.Dir, name+strconv.Itoa(i))
			}
			engines[i], err = start(own, i)
			return err
		})
	}
	return engines, starts.Wait()
}

// awaitEach waits until check passes for each of engines.
func awaitEach(ctx context.Context, engines []*Engine, check func(context.Context, *Engine) error) error {
	for _, e := range engines {
		if err := e.Await(ctx, func(ctx context.Context) error { return check(ctx, e) }); err != nil {
			return err
		}
	}
	return nil
}

func addresses(engines []*Engine) []string {
	var all []string
	for _, e := range engines {
		all = append(all, e.Addr)
	}
	return all
}
