package storetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

func sampleTicket() account.Ticket { return account.Ticket{ID: secret.NewID(), Hash: secret.NewID()} }

func recordsAreUnique(t *testing.T, c store.Catalog) {
	ctx := t.Context()
	first, second, sameID, sameHash := sampleTicket(), sampleTicket(), sampleTicket(), sampleTicket()
	sameID.ID, sameHash.Hash = first.ID, first.Hash
	must(t, c.Tickets.InsertMany(ctx, []account.Ticket{first, second}))
	wantError(t, c.Tickets.Insert(ctx, sameID), store.ErrExists)
	wantError(t, c.Tickets.Insert(ctx, sameHash), store.ErrExists)
	wantError(t, result(c.Tickets.Update(ctx, second.ID, func(k *account.Ticket) error {
		k.Hash = first.Hash
		return nil
	})).err, store.ErrExists)
	result(c.Tickets.GetUnique(ctx, second.Hash)).is(t, second)

	// Another table has ids of its own, and records without a unique key do not collide.
	must(t, errors.Join(c.VisitCounts.Insert(ctx, link.Visits{Link: first.ID}), c.VisitCounts.Insert(ctx, link.Visits{Link: second.ID})))
	wantError(t, result(c.VisitCounts.GetUnique(ctx, "")).err, store.ErrNotFound)
}

func recordsAreFound(t *testing.T, c store.Catalog) {
	ctx, workspace, user := t.Context(), secret.NewID(), secret.NewID()
	wantError(t, result(c.APIKeys.GetUnique(ctx, "in a table that has no record yet")).err, store.ErrNotFound)
	tickets := make([]account.Ticket, 4)
	for _, i := range []int{2, 0, 3, 1} {
		tickets[i] = account.Ticket{ID: fmt.Sprint(workspace, i), Hash: secret.NewID(), Workspace: workspace}
		if i%2 == 1 {
			tickets[i].User = user
		}
		must(t, c.Tickets.Insert(ctx, tickets[i]))
	}
	inWorkspace := store.Where{By: store.ByWorkspace, Value: workspace}
	result(c.Tickets.Find(ctx, inWorkspace, "", 3)).is(t, tickets[:3])
	result(c.Tickets.Find(ctx, inWorkspace, tickets[2].ID, 3)).is(t, tickets[3:])
	result(c.Tickets.Find(ctx, store.Where{}, tickets[0].ID, 2)).is(t, tickets[1:3])
	result(c.Tickets.All(ctx, store.Where{By: store.ByUser, Value: user})).is(t, []account.Ticket{tickets[1], tickets[3]})
	result(c.Tickets.All(ctx, store.Where{By: store.ByUser})).is(t, nil)
	result(c.Tickets.Get(ctx, tickets[1].ID)).is(t, tickets[1])
}

func updatesAddUp(t *testing.T, c store.Catalog) {
	id := secret.NewID()
	must(t, c.VisitCounts.Insert(t.Context(), link.Visits{Link: id}))
	wantSame(t, winners(t, 8, nil, func(int) error {
		return result(c.VisitCounts.Update(t.Context(), id, func(v *link.Visits) error {
			v.Spent++
			return nil
		})).err
	}), 8)
	result(c.VisitCounts.Get(t.Context(), id)).is(t, link.Visits{Link: id, Spent: 8})
}

func oneDeletes(t *testing.T, c store.Catalog) {
	ticket := sampleTicket()
	must(t, c.Tickets.Insert(t.Context(), ticket))
	wantSame(t, winners(t, 8, store.ErrNotFound, func(int) error { return c.Tickets.Delete(t.Context(), ticket.ID) }), 1)
	wantError(t, result(c.Tickets.GetUnique(t.Context(), ticket.Hash)).err, store.ErrNotFound)
}

func recordsExpire(t *testing.T, c store.Catalog) {
	ctx, now := t.Context(), link.Stored(time.Now())
	due, later, never := sampleTicket(), sampleTicket(), sampleTicket()
	due.ExpiresAt, later.ExpiresAt = now, now.Add(time.Millisecond)
	must(t, errors.Join(c.Tickets.Insert(ctx, due), c.Tickets.Insert(ctx, later), c.Tickets.Insert(ctx, never)))
	workspace := store.Where{By: store.ByWorkspace, Value: secret.NewID()}
	older, oldest := sampleTicket(), sampleTicket()
	older.Workspace, older.ExpiresAt, oldest.Workspace, oldest.ExpiresAt = workspace.Value, now, workspace.Value, now.Add(-time.Hour)
	must(t, errors.Join(c.Tickets.Insert(ctx, older), c.Tickets.Insert(ctx, oldest)))
	result(c.Tickets.Due(ctx, workspace, now, 3)).is(t, []account.Ticket{oldest, older})
	result(c.Tickets.Due(ctx, workspace, now.Add(-time.Millisecond), 3)).is(t, []account.Ticket{oldest})

	must(t, c.Records.Expire(ctx, "tickets", now))
	wantError(t, result(c.Tickets.Get(ctx, due.ID)).err, store.ErrNotFound)
	result(c.Tickets.Get(ctx, never.ID)).is(t, never)
	kept := result(c.Records.Find(ctx, "tickets", store.Where{By: store.ByID, Value: later.ID}, "", 1)).ok(t)
	wantSame(t, len(kept), 1)
	wantSame(t, kept[0].RecordKeys, store.RecordKeys{ID: later.ID, Unique: later.Hash, ExpiresAt: later.ExpiresAt})
}
