package storetest

import (
	"testing"
	"time"

	"waypost/shared/link"
	"waypost/shared/room"
	"waypost/shared/secret"
	"waypost/shared/store"
)

func roomLives(t *testing.T, c store.Catalog) {
	ctx, workspace := t.Context(), secret.NewID()
	r := room.Room{
		ID: room.NewCode(), Address: link.Address{Domain: "a.example", Alias: "talk"}, Workspace: workspace, Title: "Week 1", Questions: []string{"a", "b"},
		Controls: room.Controls{Current: 1, Voting: true}, OpenedIn: 3, CreatedAt: link.Stored(time.Now()), Revision: 3,
	}
	must(t, c.Rooms.Create(ctx, r))
	wantError(t, c.Rooms.Create(ctx, r), store.ErrExists)
	result(c.Links.Create(ctx, []link.Link{{ID: secret.NewID(), Name: r.Name(), URL: "https://example.com/", CreatedAt: r.CreatedAt}})).is(t, []bool{true})
	result(c.Keys.Find(ctx, []link.Name{r.Name()})).is(t, []store.Holder{{Room: &r}})
	wantError(t, result(c.Polls.Get(ctx, r.ID)).err, store.ErrNotFound)

	next := r
	next.Current, next.Revision = 0, 4
	must(t, c.Rooms.Replace(ctx, r, next))
	wantError(t, c.Rooms.Replace(ctx, r, next), store.ErrStale)
	result(c.Rooms.Get(ctx, r.ID)).is(t, next)
	result(c.Rooms.List(ctx, workspace, store.Page{Limit: 5})).is(t, []room.Room{next})
	result(c.Polls.List(ctx, workspace, store.Page{Limit: 5})).is(t, nil)

	wantError(t, c.Rooms.Remove(ctx, r), store.ErrStale)
	must(t, c.Rooms.Remove(ctx, next))
	wantError(t, result(c.Rooms.Get(ctx, r.ID)).err, store.ErrNotFound)
}

func aliasHoldsItsName(t *testing.T, c store.Catalog) {
	ctx := t.Context()
	domain, aliased := aliasesOn()
	deleted := aliased("Talk")
	deleted.DeletedAt = deleted.CreatedAt
	result(c.Links.Create(ctx, []link.Link{deleted})).ok(t)
	a := link.Alias{ID: secret.NewID(), Name: link.Name{Domain: domain, Key: "Talk"}, Target: room.NewCode(), CreatedAt: link.Stored(time.Now())}
	wantError(t, c.Aliases.Create(ctx, a), store.ErrExists)
	must(t, c.Aliases.Replace(ctx, store.Holder{Link: &deleted}, a))
	result(c.Keys.Find(ctx, []link.Name{a.Name, a.Name.Folded()})).is(t, []store.Holder{{Alias: &a}, {Alias: &a}})

	must(t, c.Aliases.Remove(ctx, a))
	successor := a
	successor.ID = secret.NewID()
	must(t, c.Aliases.Create(ctx, successor))
	wantError(t, c.Aliases.Remove(ctx, a), store.ErrStale)
}

func audiencesAddUp(t *testing.T, l store.Live) {
	ctx, code := t.Context(), room.NewCode()
	result(l.Audiences.Count(ctx, code)).is(t, 0)
	must(t, l.Audiences.Report(ctx, code, "first", 9))
	must(t, l.Audiences.Report(ctx, code, "second", 15_000))
	must(t, l.Audiences.Report(ctx, code, "first", 2))
	must(t, l.Audiences.Report(ctx, room.NewCode(), "first", 7))
	result(l.Audiences.Count(ctx, code)).is(t, 15_002)
}
