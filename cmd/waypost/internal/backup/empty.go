package backup

import (
	"context"
	"errors"
	"fmt"

	"waypost/shared/click"
	"waypost/shared/store"
)

// ErrNotEmpty refuses a restore that would mix two installations.
var ErrNotEmpty = errors.New("the target is not empty")

// claimEmpty returns ErrNotEmpty unless nobody has used the stores. A server that was merely
// started has left the ticket for a first administrator, which must not open the restored data.
func claimEmpty(ctx context.Context, s store.Stores) error {
	holds := func(what string) error {
		return fmt.Errorf("%w: it holds %s. Restore into a new folder or new databases", ErrNotEmpty, what)
	}
	if err := s.Keys.Each(ctx, func(store.Holder) error { return holds("links or polls") }); err != nil {
		return err
	}
	if err := s.Analytics.Dump(ctx, func(click.Part) error { return holds("clicks") }); err != nil {
		return err
	}
	for _, table := range s.Names {
		found, err := s.Records.Find(ctx, table, store.Where{}, "", 1)
		if err != nil {
			return err
		}
		if len(found) > 0 && table != s.Tickets.Name() {
			return holds(table)
		}
	}
	tickets, err := s.Tickets.All(ctx, store.Where{})
	for i := 0; err == nil && i < len(tickets); i++ {
		err = s.Tickets.Delete(ctx, tickets[i].ID)
	}
	return err
}
