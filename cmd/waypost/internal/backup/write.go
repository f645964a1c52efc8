package backup

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"waypost/shared/ballotbox"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const recordPage = 100

// Write streams an archive of the stores, which may be in use. It holds everything that was stored
// before it began. Links and polls come before the tables, so that each finds its workspace there.
func Write(ctx context.Context, stores store.Stores, to io.Writer) (Contents, error) {
	packed, err := gzip.NewWriterLevel(to, gzip.BestSpeed)
	if err != nil {
		return Contents{}, err
	}
	w := &writer{stores: stores, ballots: ballotbox.New(stores), lines: json.NewEncoder(packed)}
	if err := w.lines.Encode(header{Format: formatName, Version: formatVersion, CreatedAt: link.Stored(time.Now())}); err != nil {
		return Contents{}, err
	}
	if err := stores.Keys.Each(ctx, func(h store.Holder) error { return w.holder(ctx, h) }); err != nil {
		return Contents{}, fmt.Errorf("copying the links and polls: %w", err)
	}
	for _, table := range stores.Names {
		if table == stores.TallyCopies.Name() {
			continue // each poll came with its tallies
		}
		if err := w.table(ctx, table); err != nil {
			return Contents{}, fmt.Errorf("copying the table %s: %w", table, err)
		}
	}
	if err := stores.Analytics.Dump(ctx, func(part click.Part) error { return w.add(entry{Analytics: &part}) }); err != nil {
		return Contents{}, fmt.Errorf("copying the clicks: %w", err)
	}
	if err := w.add(entry{End: &w.written}); err != nil {
		return Contents{}, err
	}
	return w.written, packed.Close()
}

type writer struct {
	stores  store.Stores
	ballots ballotbox.Box
	lines   *json.Encoder
	written Contents
}

func (w *writer) add(e entry) error {
	w.written.count(e)
	return w.lines.Encode(e)
}

func (w *writer) holder(ctx context.Context, h store.Holder) error {
	if h.Poll != nil {
		return w.poll(ctx, h.Poll.ID)
	}
	e := entry{Link: h.Link, Room: h.Room, Alias: h.Alias}
	if h.Link != nil && h.Link.MaxVisits > 0 {
		spent, err := w.stores.Visits.Spent(ctx, h.Link.ID)
		if err == nil {
			e.Visits = &link.Visits{Link: h.Link.ID, Spent: spent}
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return w.add(e)
}

// poll reads the poll again after each tally. Options are fixed by the first vote, so these are the ones voted on.
func (w *writer) poll(ctx context.Context, id string) error {
	for resets := 0; ; resets++ {
		var e entry
		tally, err := w.ballots.Export(ctx, poll.TallyID(id, resets), func(piece store.TallyPiece) error { return w.add(entry{TallyPiece: &piece}) })
		if err == nil {
			e.Tally = &tally
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		p, err := w.stores.Polls.Get(ctx, id)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil // deleted meanwhile
		case err != nil:
			return err
		case p.Resets <= resets:
			e.Poll = &p
			return w.add(e)
		case e.Tally != nil:
			if err := w.earlierTally(tally); err != nil {
				return err
			}
		}
	}
}

// earlierTally writes the tally of a run that has ended as the record that it is in the catalog.
func (w *writer) earlierTally(tally store.TallyCopy) error {
	body, err := json.Marshal(tally)
	if err != nil {
		return err
	}
	return w.add(entry{Record: &record{Table: w.stores.TallyCopies.Name(), ID: tally.Poll, Revision: 1, Body: body}})
}

func (w *writer) table(ctx context.Context, table string) error {
	for after := ""; ; {
		page, err := w.stores.Records.Find(ctx, table, store.Where{}, after, recordPage)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			err := w.add(entry{Record: &record{
				Table: table, ID: r.ID, Unique: r.Unique, Workspace: r.Workspace, User: r.User,
				ExpiresAt: r.ExpiresAt, Revision: r.Revision, Body: r.Body,
			}})
			if err != nil {
				return err
			}
		}
		after = page[len(page)-1].ID
	}
}
