package main

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"waypost/deploy/local"
)

// attempt is the outcome of getting one engine.
type attempt struct {
	kind   local.Kind
	url    string
	engine *local.Engine // nil if it failed, or if the environment named one that runs already
	err    error
}

// startEngines gets the three engines at once, each in its own folder under o.Dir, or in a temporary one.
func startEngines(ctx context.Context, o local.Options) []attempt {
	attempts := []attempt{{kind: local.Mongo()}, {kind: local.Redis()}, {kind: local.ClickHouse()}}
	var starts sync.WaitGroup
	for i := range attempts {
		starts.Go(func() { attempts[i].start(ctx, o) })
	}
	starts.Wait()
	return attempts
}

func (a *attempt) start(ctx context.Context, o local.Options) {
	if a.url = os.Getenv(a.kind.Variable); a.url != "" {
		return
	}
	if o.Dir != "" {
		o.Dir = filepath.Join(o.Dir, a.kind.Name)
	}
	if a.engine, a.err = a.kind.Start(ctx, o); a.err == nil {
		a.url = a.engine.URL
	}
}

// eachEngine calls do on all the engines that were started, side by side.
func eachEngine(attempts []attempt, do func(*local.Engine) error) []error {
	failures := make([]error, len(attempts))
	var calls sync.WaitGroup
	for i, a := range attempts {
		if a.engine != nil {
			calls.Go(func() { failures[i] = do(a.engine) })
		}
	}
	calls.Wait()
	return failures
}
