package storetest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Live holds a live store, apart from its tallies, to its contract. The store need not be empty.
func Live(t *testing.T, l store.Live) {
	checkAll(t, l, []behaviour[store.Live]{
		{"a fill replaces neither a value nor a marker", fillYields},
		{"every watcher hears every notice, in order", noticesArrive},
		{"a session lives until it is deleted", sessionLives},
		{"a touch sets how long a session may idle", sessionIdles},
		{"a replacement brings no session back", sessionIsReplaced},
		{"a user's live sessions are listed, the latest first", sessionsAreListed},
		{"exactly the allowed visits are spent", visitsAreExact},
		{"a repeated attempt spends one visit", attemptsRepeat},
		{"a count is archived until its latest value is saved", visitsAreArchived},
		{"a refund gives back one event, and never more than was taken", rateIsRefunded},
		{"a rate allows its count at once and then says how long to wait", rateIsKept},
		{"a rate's allowance comes back", rateRecovers},
		{"of several answers one is added, until it expires or is deleted", oneAnswerIsAdded},
		{"missed keys add up, and a flood crowds out neither old nor later ones", missesAddUp},
		{"a room's audience is the sum of each edge's last report", audiencesAddUp},
	})
}

func fillYields(t *testing.T, l store.Live) {
	ctx, stem := t.Context(), secret.NewID()
	names := []string{"/" + stem + "a", "/" + stem + "{b}", "go.example/" + stem}
	result(l.Cache.Get(ctx, names)).is(t, make([]store.Cached, 3))
	must(t, l.Cache.Fill(ctx, names[:2], []string{"!\x00first", "first"}))
	must(t, l.Cache.MarkChanging(ctx, names[1]))
	must(t, l.Cache.Fill(ctx, names[:2], []string{"second", "second"}))

	got := result(l.Cache.Get(ctx, names)).ok(t)
	want := []store.Cached{{Value: "!\x00first"}, {Changing: true}, {}}
	if got[0].Value == "" { // a cache need not keep anything
		want[0].Value = ""
	}
	wantSame(t, got, want)
	must(t, errors.Join(l.Cache.Fill(ctx, nil, nil), l.Cache.MarkChanging(ctx), result(l.Cache.Get(ctx, nil)).err))
}

func noticesArrive(t *testing.T, l store.Live) {
	want := []string{"/a", "go.example/ü", store.SitesTopic}
	// A busy machine can end a watch, which is allowed. One that still stands must have missed nothing.
	Await(t, "two watches outlast the notices", func() bool {
		watchers := []*Watcher{Watch(t, l.Cache), Watch(t, l.Cache)}
		must(t, l.Cache.MarkChanging(t.Context(), want[:2]...))
		must(t, l.Cache.Publish(t.Context(), want[2]))
		stood := true
		for _, w := range watchers {
			if w.Outlasts(t, 2) {
				wantSame(t, w.Topics(), want)
			} else {
				stood = false
			}
			w.Stop()
		}
		return stood
	})
}

func sessionLives(t *testing.T, l store.Live) {
	ctx, hash, session := t.Context(), secret.NewID(), account.Session{User: "u", Epoch: 3}
	wantError(t, result(l.Sessions.Touch(ctx, hash, time.Hour)).err, store.ErrNotFound)
	must(t, l.Sessions.Put(ctx, hash, session, time.Hour))
	result(l.Sessions.Touch(ctx, hash, time.Hour)).is(t, session)
	must(t, errors.Join(l.Sessions.Delete(ctx, hash), l.Sessions.Delete(ctx, hash)))
	wantError(t, result(l.Sessions.Touch(ctx, hash, time.Hour)).err, store.ErrNotFound)
}

func sessionIdles(t *testing.T, l store.Live) {
	ctx, hash := t.Context(), secret.NewID()
	must(t, l.Sessions.Put(ctx, hash, account.Session{User: "u"}, time.Hour))
	Await(t, "the session has idled out", func() bool {
		return errors.Is(result(l.Sessions.Touch(ctx, hash, time.Millisecond)).err, store.ErrNotFound)
	})
}

func sessionIsReplaced(t *testing.T, l store.Live) {
	ctx, hash, session := t.Context(), secret.NewID(), account.Session{User: secret.NewID(), Epoch: 1}
	must(t, l.Sessions.Put(ctx, hash, account.Session{User: session.User}, time.Hour))
	must(t, l.Sessions.Replace(ctx, hash, session, time.Hour))
	result(l.Sessions.Touch(ctx, hash, time.Hour)).is(t, session)
	must(t, l.Sessions.Delete(ctx, hash))
	wantError(t, l.Sessions.Replace(ctx, hash, session, time.Hour), store.ErrNotFound)
	wantError(t, result(l.Sessions.Touch(ctx, hash, time.Hour)).err, store.ErrNotFound)
}

func sessionsAreListed(t *testing.T, l store.Live) {
	ctx, user := t.Context(), secret.NewID()
	put := func(user string, idle time.Duration) store.StoredSession {
		s := store.StoredSession{Hash: secret.NewID(), Session: account.Session{User: user, UserAgent: idle.String()}}
		must(t, l.Sessions.Put(ctx, s.Hash, s.Session, idle))
		return s
	}
	put(secret.NewID(), time.Hour)
	put(user, time.Millisecond)
	older, newer, deleted := put(user, time.Hour), put(user, 2*time.Hour), put(user, 3*time.Hour)
	must(t, l.Sessions.Delete(ctx, deleted.Hash))
	Await(t, "the short session has idled out", func() bool { return len(result(l.Sessions.List(ctx, user, 10)).ok(t)) == 2 })
	result(l.Sessions.List(ctx, user, 10)).is(t, []store.StoredSession{newer, older})
	result(l.Sessions.List(ctx, user, 1)).is(t, []store.StoredSession{newer})
	wantSame(t, len(result(l.Sessions.List(ctx, secret.NewID(), 10)).ok(t)), 0)
}

func visitsAreExact(t *testing.T, l store.Live) {
	ctx, id, refused := t.Context(), secret.NewID(), errors.New("used up")
	wantError(t, result(l.Visits.Spend(ctx, id, "early", 10)).err, store.ErrNotFound)
	must(t, l.Visits.Resume(ctx, link.Visits{Link: id, Spent: 3}))
	wantSame(t, winners(t, 30, refused, func(i int) error {
		granted, err := l.Visits.Spend(ctx, id, fmt.Sprint(i), 10)
		if err == nil && !granted {
			return refused
		}
		return err
	}), 7)
	must(t, l.Visits.Resume(ctx, link.Visits{Link: id}))
	result(l.Visits.Spent(ctx, id)).is(t, 10)
	must(t, l.Visits.Delete(ctx, id))
	wantError(t, result(l.Visits.Spent(ctx, id)).err, store.ErrNotFound)
}

func attemptsRepeat(t *testing.T, l store.Live) {
	ctx, id := t.Context(), secret.NewID()
	must(t, l.Visits.Resume(ctx, link.Visits{Link: id}))
	for range 2 {
		result(l.Visits.Spend(ctx, id, "first", 1)).is(t, true)
		result(l.Visits.Spend(ctx, id, "second", 1)).is(t, false)
	}
	result(l.Visits.Spent(ctx, id)).is(t, 1)
}

func visitsAreArchived(t *testing.T, l store.Live) {
	ctx, id := t.Context(), secret.NewID()
	spend := func() { result(l.Visits.Spend(ctx, id, secret.NewID(), 9)).is(t, true) }
	archive := func(meanwhile func()) (saved []int64) {
		must(t, l.Visits.Archive(ctx, func(v link.Visits) error {
			if v.Link == id {
				meanwhile()
				saved = append(saved, v.Spent)
			}
			return nil
		}))
		return slices.Compact(saved)
	}
	must(t, l.Visits.Resume(ctx, link.Visits{Link: id}))
	spend()
	full := errors.New("the catalog is full")
	wantError(t, l.Visits.Archive(ctx, func(link.Visits) error { return full }), full)

	// A slow archiver saves 1 after a quick one has saved 2, so 2 is due again.
	wantSame(t, archive(func() {
		spend()
		wantSame(t, archive(func() {}), []int64{2})
	}), []int64{1})
	wantSame(t, archive(func() {}), []int64{2})
	wantSame(t, archive(func() {}), nil)

	spend()
	must(t, l.Visits.Delete(ctx, id))
	wantSame(t, archive(func() {}), nil)
}

func rateIsKept(t *testing.T, l store.Live) {
	key, rate, refused := secret.NewID(), store.Rate{Count: 6, Per: time.Hour}, errors.New("refused")
	wantSame(t, winners(t, 20, refused, func(int) error {
		wait, err := l.Limits.Take(t.Context(), key, rate)
		switch {
		case err != nil || wait == 0:
			return err
		case wait < 5*time.Minute || wait > 10*time.Minute:
			return fmt.Errorf("told to wait %v for one of 6 an hour", wait)
		}
		return refused
	}), 6)
	result(l.Limits.Take(t.Context(), key+"2", rate)).is(t, 0)
}

func rateIsRefunded(t *testing.T, l store.Live) {
	key, rate := secret.NewID(), store.Rate{Count: 2, Per: time.Hour}
	allowed := func() (n int) {
		for n < 10 && result(l.Limits.Take(t.Context(), key, rate)).ok(t) == 0 {
			n++
		}
		return n
	}
	for _, step := range []struct{ refunds, want int }{{1, 2}, {1, 1}, {5, 2}} {
		for range step.refunds {
			if err := l.Limits.Refund(t.Context(), key, rate); err != nil {
				t.Fatal(err)
			}
		}
		wantSame(t, allowed(), step.want)
	}
}

func rateRecovers(t *testing.T, l store.Live) {
	key, allowed := secret.NewID(), 0
	Await(t, "more than the first allowance was granted", func() bool {
		if result(l.Limits.Take(t.Context(), key, store.Rate{Count: 2, Per: 100 * time.Millisecond})).ok(t) == 0 {
			allowed++
		}
		return allowed > 3
	})
}
