package transfer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"waypost/control/internal/record"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/store"
)

const (
	// importedMask is the bits that are zero in an imported click's visitor hash. So a visit that Waypost itself answered,
	// in the very millisecond of an old one, is not taken for that. It is part of the stored data.
	importedMask = 1<<16 - 1

	// A span ends at either size. ClickHouse makes an insert for each of its months.
	spanClicks = 20_000
	spanMillis = 90 * click.DayMillis

	// spanTimeout bounds the work under a lease, and leaves time for a write that was cut off to land before the lease ends.
	spanTimeout = 20 * time.Second
	leaseLife   = 30 * time.Second
	leaseWait   = 4 * leaseLife
	leasePoll   = 20 * time.Millisecond
)

// moment is what tells an old click from others. Logs number their clicks differently or not at all, and how one
// is classified may change between two imports. So the nth click of a link at a moment is new if fewer than n are stored.
type moment struct {
	link      string
	unixMilli int64
}

// clickWriter takes clicks in the order of their times, and stores those that analytics lacks, a span at a time.
type clickWriter struct {
	*importer
	span []click.Click
	// nth holds n for each click of span. ordinals counts, by link, the clicks of the time latest, also those of earlier spans.
	nth      []int
	ordinals map[string]int
	latest   int64
}

func (w *clickWriter) add(ctx context.Context, c click.Click) error {
	if len(w.span) == spanClicks || len(w.span) > 0 && c.UnixMilli-w.span[0].UnixMilli > spanMillis {
		if err := w.flush(ctx); err != nil {
			return err
		}
	}
	if c.UnixMilli != w.latest {
		clear(w.ordinals)
		w.latest = c.UnixMilli
	}
	w.ordinals[c.Link]++
	w.span, w.nth = append(w.span, c), append(w.nth, w.ordinals[c.Link])
	return nil
}

func (w *clickWriter) flush(ctx context.Context) error {
	if len(w.span) == 0 {
		return nil
	}
	defer func() { w.span, w.nth = w.span[:0], w.nth[:0] }()
	if w.report.DryRun {
		return w.storeSpan(ctx)
	}
	// Nothing would erase the clicks of a workspace that has been deleted meanwhile.
	if _, err := w.stores.Workspaces.Get(ctx, w.workspace); err != nil {
		return record.OrNotFound(err, "workspace")
	}
	return w.withLease(ctx, w.storeSpan)
}

func (w *clickWriter) storeSpan(ctx context.Context) error {
	stored, links := make(map[moment]int, len(w.span)), map[string]bool{}
	for _, c := range w.span {
		stored[moment{c.Link, c.UnixMilli}], links[c.Link] = 0, true
	}
	from, to := time.UnixMilli(w.span[0].UnixMilli), time.UnixMilli(w.span[len(w.span)-1].UnixMilli+1)
	if err := w.stores.Analytics.Scan(ctx, w.workspace, slices.Collect(maps.Keys(links)), from, to, func(c *click.Click) {
		if n, wanted := stored[moment{c.Link, c.UnixMilli}]; wanted && c.Visitor&importedMask == 0 {
			stored[moment{c.Link, c.UnixMilli}] = n + 1
		}
	}); err != nil {
		return err
	}
	fresh := w.span[:0]
	for i, c := range w.span {
		if w.nth[i] > stored[moment{c.Link, c.UnixMilli}] {
			fresh = append(fresh, c)
		}
	}
	if len(fresh) > 0 && !w.report.DryRun {
		// The part has no totals, which the links carry, and no arrivals, so webhooks do not see it.
		if err := w.stores.Analytics.Restore(ctx, click.Part{Clicks: fresh}); err != nil {
			return err
		}
	}
	w.report.Clicks += len(fresh)
	w.report.ClicksUnchanged += len(w.span) - len(fresh)
	return nil
}

// withLease runs work while no other import of the workspace, on any control, is between reading clicks and writing them.
func (w *clickWriter) withLease(ctx context.Context, work func(context.Context) error) error {
	key := "import-clicks:" + w.workspace
	for giveUp := time.Now().Add(leaseWait); ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Neither taking the lease nor the work ends with the client, who would find the lease taken on coming back.
		leased, cancel := context.WithTimeout(context.WithoutCancel(ctx), spanTimeout)
		err := w.stores.Answers.Add(leased, key, nil, leaseLife)
		taken := errors.Is(err, store.ErrExists)
		if err == nil {
			// After a failure the lease runs out by itself, since the write may still land.
			if err = work(leased); err == nil {
				_ = w.stores.Answers.Delete(leased, key) // it runs out anyway
			}
		}
		cancel()
		switch {
		case !taken:
			return err
		case time.Now().After(giveUp):
			return fault.Limited(leaseLife)
		}
		time.Sleep(leasePoll)
	}
}
