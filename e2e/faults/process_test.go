package faults

import (
	"context"
	"fmt"
	"time"

	"waypost/deploy/local"
	"waypost/e2e/stack"
	"waypost/shared/link"
	redisstore "waypost/shared/store/redis"
)

// victim returns the process that p names, which from now on need not answer, and the way to start it again.
func (t *trial) victim(p part) (*local.Process, func(context.Context) error) {
	if s := t.server(p); s != nil {
		t.ledger.excuse(s)
		return s.Process, s.Start
	}
	return t.engines[p].Process, t.engines[p].Start
}

func kill(p part) injection {
	return func(t *trial) func() {
		process, start := t.victim(p)
		t.must(process.Kill())
		return func() { t.must(start(t.Context())) }
	}
}

func freeze(p part) injection {
	return func(t *trial) func() {
		process, _ := t.victim(p)
		t.must(process.Freeze())
		return func() { t.must(process.Thaw()) }
	}
}

// startWithout restarts a server while some engines do not answer it. It must become ready all the same.
func startWithout(server, away part) injection {
	return func(t *trial) func() {
		process, start := t.victim(server)
		t.must(process.Kill())
		mend := cut(from(server, away))(t)
		ctx, cancel := context.WithTimeout(t.Context(), 2*hang)
		defer cancel()
		t.must(start(ctx))
		return mend
	}
}

// restartEdges is a rolling restart.
func restartEdges(t *trial) func() {
	for _, e := range t.Edges {
		t.ledger.excuse(e)
		t.must(e.Stop())
		if err := e.Wait(); err != nil {
			t.Errorf("%s did not stop cleanly: %v", e.Name, err)
		}
		t.must(e.Start(t.Context()))
		t.awaitHealth()
	}
	return func() {}
}

// missNotices cuts one edge off from Redis. Edits go on, and must reach it even so.
func missNotices(t *trial) func() {
	mend := cut(from(edge, redis))(t)
	t.awaitEdit(t.ledger.lastEdit() + 3)
	return mend
}

// dieInEdit kills control after it has announced an edit, while the write is on its way to MongoDB.
// With nobody left to finish the edit, every edge must settle on what the catalog holds.
func dieInEdit(writeArrives bool) injection {
	return func(t *trial) func() {
		path := from(control, mongo)
		heal := t.poison(path, delay("upstream"))
		t.awaitNotice(link.Name{Key: t.work.edited.Key})
		if writeArrives {
			time.Sleep(lag / 2)
		} else {
			heal = cut(path)(t)
		}
		start := kill(control)(t)
		return func() {
			catalog := t.catalog()
			stack.Eventually(t, func() error {
				stored, err := catalog.Links.Get(t.Context(), t.work.edited.ID)
				if err != nil {
					return err
				}
				for _, e := range t.Edges {
					if shown := t.ledger.versionAt(e); shown != versionOf(stored.URL) {
						return fmt.Errorf("%s shows version %d, and the catalog holds %s", e.Name, shown, stored.URL)
					}
				}
				t.Logf("the last edit accepted was version %d, and all show version %d", t.ledger.lastEdit(), versionOf(stored.URL))
				return nil
			})
			heal()
			start()
		}
	}
}

// awaitNotice returns the moment that control next announces a change to the name.
func (t *trial) awaitNotice(name link.Name) {
	client, err := redisstore.Open(t.RedisURL)
	t.must(err)
	defer client.Close()
	cache := client.Live().Cache
	ctx, cancel := context.WithTimeout(t.Context(), 2*hang)
	defer cancel()
	heard := false
	for ctx.Err() == nil {
		err = cache.Watch(ctx, func(topic string) {
			if topic == name.String() {
				heard = true
				cancel()
			}
		}, func() {})
	}
	if !heard {
		t.Fatalf("no edit was announced: %v", err)
	}
}
