package redirect

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/lookup"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// attemptID names a visit for the store, which grants the same id again for a minute without spending.
// Posts of one gate page share an id on every edge, but only from the same address and browser.
func attemptID(v *clicks.Visit, nonce string) string {
	if nonce == "" {
		return rand.Text()
	}
	return secret.Hash(fmt.Sprintf("%q %q %q", nonce, peer.Subscriber(v.Addr), v.Agent))
}

// usedUp reports whether a link has a visit limit and has reached it.
func (h *Handler) usedUp(e *lookup.Entry) (bool, error) {
	if e.Options.MaxVisits == 0 {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	spent, err := h.Stores.Visits.Spent(ctx, e.LinkID())
	if errors.Is(err, store.ErrNotFound) {
		spent, err = h.resumeVisits(ctx, e.LinkID())
	}
	if err != nil {
		return false, fault.Away(err)
	}
	return spent >= e.Options.MaxVisits, nil
}

// spend takes one of a link's visits, and reports whether there was one.
func (h *Handler) spend(linkID, attempt string, limit int64) (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	granted, err := h.Stores.Visits.Spend(ctx, linkID, attempt, limit)
	if errors.Is(err, store.ErrNotFound) {
		if _, err := h.resumeVisits(ctx, linkID); err != nil {
			return false, fault.Away(err)
		}
	}
	if err != nil {
		// The count is there now, or the reply was lost and the attempt's id makes asking again safe.
		if granted, err = h.Stores.Visits.Spend(ctx, linkID, attempt, limit); err != nil {
			return false, fault.Away(err)
		}
	}
	return granted, nil
}

// resumeVisits starts a link's count from the catalog's copy, or from zero if it never had a visit, and returns it.
func (h *Handler) resumeVisits(ctx context.Context, linkID string) (int64, error) {
	archived, err := h.Stores.VisitCounts.Get(ctx, linkID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return 0, err
	}
	return archived.Spent, h.Stores.Visits.Resume(ctx, link.Visits{Link: linkID, Spent: archived.Spent})
}
