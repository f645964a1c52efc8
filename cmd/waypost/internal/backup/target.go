package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"waypost/shared/click"
	"waypost/shared/store"
)

// ErrNotEmpty refuses a restore that would mix two installations.
var ErrNotEmpty = errors.New("the target is not empty")

var errOvertaken = errors.New("another restore is writing to the same target")

// tagWorkspace owns the made-up link of store.UnfinishedRestore. No real workspace has such an id.
const tagWorkspace = "(restore)"

// claim marks the target as unfinished. It must be empty, or hold an unfinished restore of the same backup.
func claim(ctx context.Context, s store.Stores, backup time.Time) (store.UnfinishedRestore, error) {
	attempt := rand.Text()
	mark, err := s.Restores.Update(ctx, store.RestoreID, func(earlier *store.UnfinishedRestore) error {
		if !earlier.Backup.Equal(backup) {
			return fmt.Errorf("%w, and this is another backup: %w", ErrNotEmpty, *earlier)
		}
		earlier.Attempt = attempt
		return nil
	})
	switch {
	case err == nil:
		err = clearClicks(ctx, s.Analytics, mark.Tag)
	case errors.Is(err, store.ErrNotFound):
		mark = store.UnfinishedRestore{Backup: backup, Tag: rand.Text(), Attempt: attempt}
		if err = claimEmpty(ctx, s); err == nil {
			err = s.Restores.Insert(ctx, mark)
		}
	}
	if errors.Is(err, store.ErrExists) {
		return mark, errOvertaken
	}
	if err != nil {
		return mark, err
	}
	return mark, s.Analytics.Restore(ctx, click.Part{Totals: []click.Total{{Workspace: tagWorkspace, Link: mark.Tag, Clicks: 1}}})
}

// clearClicks deletes the clicks of an earlier attempt, which would count twice. Without
// its tag they are another installation's, named by a mistaken URL, and are left alone.
func clearClicks(ctx context.Context, analytics store.Analytics, tag string) error {
	tagged, err := analytics.Totals(ctx, []string{tag})
	switch {
	case err != nil:
		return err
	case tagged[0] > 0:
		return analytics.Clear(ctx)
	}
	return checkNoClicks(ctx, analytics)
}

// checkClaim fails if another attempt has begun. This one may have added clicks since that one cleared them, so it stops both.
func checkClaim(ctx context.Context, s store.Stores, mine store.UnfinishedRestore) error {
	now, err := s.Restores.Get(ctx, store.RestoreID)
	if unless(store.ErrNotFound, err) != nil || now.Attempt == mine.Attempt {
		return err
	}
	_, err = s.Restores.Update(ctx, store.RestoreID, func(mark *store.UnfinishedRestore) error {
		mark.Attempt = ""
		return nil
	})
	return errors.Join(errOvertaken, unless(store.ErrNotFound, err))
}

// release lets servers use the target. The tag goes last, since another attempt would need it.
func release(ctx context.Context, s store.Stores, mine store.UnfinishedRestore, warn func(string)) error {
	if err := checkClaim(ctx, s, mine); err != nil {
		return err
	}
	if err := s.Restores.Delete(ctx, store.RestoreID); err != nil {
		return err
	}
	if err := s.Analytics.EraseLinks(ctx, tagWorkspace, []string{mine.Tag}); err != nil {
		warn(fmt.Sprintf("The restore is whole, but left one unused row among the totals of clicks: %v.", err))
	}
	return nil
}

func holds(what string) error {
	return fmt.Errorf("%w: it holds %s. Restore into a new folder or new databases", ErrNotEmpty, what)
}

func checkNoClicks(ctx context.Context, analytics store.Analytics) error {
	return analytics.Dump(ctx, func(click.Part) error { return holds("clicks") })
}

// claimEmpty returns ErrNotEmpty unless nobody has used the stores. A server that was merely
// started has left the ticket for a first administrator, which must not open the restored data.
// It may also have got a certificate, which stays.
func claimEmpty(ctx context.Context, s store.Stores) error {
	if err := s.Keys.Each(ctx, func(store.Holder) error { return holds("links or polls") }); err != nil {
		return err
	}
	if err := checkNoClicks(ctx, s.Analytics); err != nil {
		return err
	}
	for _, table := range s.Names {
		found, err := s.Records.Find(ctx, table, store.Where{}, "", 1)
		if err != nil {
			return err
		}
		if len(found) > 0 && table != s.Tickets.Name() && table != s.Certificates.Name() {
			return holds(table)
		}
	}
	tickets, err := s.Tickets.All(ctx, store.Where{})
	for i := 0; err == nil && i < len(tickets); i++ {
		err = s.Tickets.Delete(ctx, tickets[i].ID)
	}
	return err
}
