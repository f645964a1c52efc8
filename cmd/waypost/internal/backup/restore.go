package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"waypost/shared/ballotbox"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const linkBatch = 1000

// Restore writes an archive that has passed Verify into empty stores, or returns ErrNotEmpty. Until it is done they
// are marked with store.UnfinishedRestore, and it may be run again: it keeps what is in the catalog, and starts the clicks anew.
//
// An archive is not a snapshot, so a key or an address that changed hands while it was made can be
// in it twice. The later entry was read later, and wins; warn is called for the one that is skipped.
func Restore(ctx context.Context, stores store.Stores, from io.Reader, warn func(string)) error {
	r := &restorer{Stores: stores, ballots: ballotbox.New(stores), leftOut: map[string]string{}, loosePieces: map[string]bool{}}
	var begun bool
	_, err := read(ctx, from, func(h header) (err error) {
		r.mark, err = claim(ctx, stores, h.CreatedAt)
		begun = err == nil
		return err
	}, func(e entry) error { return r.add(ctx, e) })
	if !begun {
		return err
	}
	if err == nil {
		err = r.flushLinks(ctx)
	}
	if err == nil {
		err = r.dropLoosePieces(ctx)
	}
	if err == nil {
		err = stores.Cache.Publish(ctx, store.SitesTopic)
	}
	if err == nil {
		err = release(ctx, stores, r.mark, warn)
	}
	if err != nil {
		return fmt.Errorf("the restore stopped half-way, and can be run again: %w", err)
	}
	for _, warning := range slices.Sorted(maps.Values(r.leftOut)) {
		warn(warning)
	}
	return nil
}

type restorer struct {
	store.Stores
	ballots ballotbox.Box
	mark    store.UnfinishedRestore
	pending []link.Link
	// leftOut holds a warning for each skipped id. In a second attempt that includes the winner, until its own entry is read.
	leftOut map[string]string
	// loosePieces holds the ids of the pieces that no tally has named yet.
	loosePieces map[string]bool
}

func (r *restorer) add(ctx context.Context, e entry) error {
	switch {
	case e.Link != nil:
		return r.addLink(ctx, *e.Link, e.Visits)
	case e.Poll != nil:
		return r.addPoll(ctx, *e.Poll, e.Tally)
	case e.Room != nil:
		return r.addNamed(ctx, e.Room.Name(), func() error { return r.Rooms.Create(ctx, *e.Room) })
	case e.Alias != nil:
		return r.addNamed(ctx, e.Alias.Name, func() error { return r.Aliases.Create(ctx, *e.Alias) })
	case e.TallyPiece != nil:
		r.loosePieces[e.TallyPiece.ID] = true
		return unless(store.ErrExists, r.TallyPieces.Insert(ctx, *e.TallyPiece))
	case e.Record != nil && e.Record.Table == r.TallyCopies.Name():
		var tally store.TallyCopy
		if err := json.Unmarshal(e.Record.Body, &tally); err != nil {
			return fmt.Errorf("reading the tally of poll %s: %w", e.Record.ID, err)
		}
		r.keepPieces(&tally)
		return r.ballots.Import(ctx, tally)
	case e.Record != nil:
		return r.addRecord(ctx, *e.Record)
	case e.Analytics != nil:
		if err := errors.Join(r.followLinks(ctx, e.Analytics), checkClaim(ctx, r.Stores, r.mark)); err != nil {
			return err
		}
		return errors.Join(r.Analytics.Restore(ctx, *e.Analytics), checkClaim(ctx, r.Stores, r.mark))
	}
	return nil
}

func (r *restorer) addLink(ctx context.Context, l link.Link, visits *link.Visits) error {
	if visits != nil {
		if err := errors.Join(r.Visits.Resume(ctx, *visits), unless(store.ErrExists, r.VisitCounts.Insert(ctx, *visits))); err != nil {
			return err
		}
	}
	if r.pending = append(r.pending, l); len(r.pending) < linkBatch {
		return nil
	}
	return r.flushLinks(ctx)
}

func (r *restorer) flushLinks(ctx context.Context) error {
	batch := r.pending
	r.pending = nil
	taken, err := r.Links.Create(ctx, batch)
	if err != nil {
		return err
	}
	names, contested := make([]string, len(batch)), []link.Link(nil)
	for i, l := range batch {
		if names[i] = l.String(); taken[i] {
			contested = append(contested, l)
		}
	}
	if err := r.takeOver(ctx, contested); err != nil {
		return err
	}
	// A Redis that outlived its catalog may have cached other values.
	return r.Cache.MarkChanging(ctx, names...)
}

// takeOver stores links whose names are taken, unless an earlier attempt has stored them.
func (r *restorer) takeOver(ctx context.Context, links []link.Link) error {
	if len(links) == 0 {
		return nil
	}
	names := make([]link.Name, len(links))
	for i, l := range links {
		names[i] = l.Name
	}
	holders, err := r.Keys.Resolve(ctx, names)
	if err != nil {
		return err
	}
	moved := map[link.Name]bool{}
	for i, l := range links {
		if stored := holders[i].Link; stored != nil && stored.ID == l.ID && stored.Revision == l.Revision && !moved[l.Name] {
			continue
		}
		if err := r.vacate(ctx, l.Name); err != nil {
			return err
		}
		if _, err := r.Links.Create(ctx, links[i:i+1]); err != nil {
			return err
		}
		moved[l.Name] = true
		delete(r.leftOut, l.ID)
	}
	return nil
}

func (r *restorer) vacate(ctx context.Context, name link.Name) error {
	holders, err := r.Keys.Resolve(ctx, []link.Name{name})
	if err != nil {
		return err
	}
	switch h := holders[0]; {
	case h.Poll != nil:
		return r.Polls.Remove(ctx, *h.Poll)
	case h.Room != nil:
		return r.Rooms.Remove(ctx, *h.Room)
	case h.Alias != nil:
		return r.Aliases.Remove(ctx, *h.Alias)
	case h.Link != nil:
		if !h.Link.Deleted() {
			r.leftOut[h.Link.ID] = fmt.Sprintf("Left out the link %s to %s: its key %q passed to another link while the backup was made.", h.Link.ID, h.Link.URL, name)
		}
		return r.Links.Remove(ctx, *h.Link)
	}
	return nil
}

// addNamed stores what create makes, in place of whatever has its name.
func (r *restorer) addNamed(ctx context.Context, name link.Name, create func() error) error {
	err := create()
	if errors.Is(err, store.ErrExists) {
		if err = r.vacate(ctx, name); err == nil {
			err = create()
		}
	}
	if err != nil {
		return err
	}
	return r.Cache.MarkChanging(ctx, name.String())
}

func (r *restorer) addPoll(ctx context.Context, p poll.Poll, tally *store.TallyCopy) error {
	err := r.addNamed(ctx, p.Name(), func() error { return r.Polls.Create(ctx, p) })
	if err != nil || tally == nil {
		return err
	}
	r.keepPieces(tally)
	return r.ballots.Restore(ctx, p.Gate(), *tally)
}

// keepPieces spares a tally's pieces from dropLoosePieces.
func (r *restorer) keepPieces(tally *store.TallyCopy) {
	for _, id := range tally.Pieces() {
		delete(r.loosePieces, id)
	}
}

// dropLoosePieces deletes the pieces of tallies that were replaced or deleted while the backup read them.
func (r *restorer) dropLoosePieces(ctx context.Context) error {
	for id := range r.loosePieces {
		if err := unless(store.ErrNotFound, r.TallyPieces.Delete(ctx, id)); err != nil {
			return err
		}
	}
	return nil
}

// unless returns err, or nil if it is the harmless one.
func unless(harmless, err error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func (r *restorer) addRecord(ctx context.Context, from record) error {
	row := store.Record{
		RecordKeys: store.RecordKeys{ID: from.ID, Unique: from.Unique, Workspace: from.Workspace, User: from.User, ExpiresAt: from.ExpiresAt},
		Revision:   from.Revision, Body: from.Body,
	}
	if err := r.Records.Insert(ctx, from.Table, row); !errors.Is(err, store.ErrExists) {
		return err
	}
	rivals, err := r.Records.Find(ctx, from.Table, store.Where{By: store.ByUnique, Value: row.Unique}, "", 1)
	if err != nil || len(rivals) == 0 || rivals[0].ID == row.ID {
		return err // an earlier attempt has stored it, or its id is taken by the copy made from a live count
	}
	delete(r.leftOut, from.Table+" "+row.ID)
	r.leftOut[from.Table+" "+rivals[0].ID] = fmt.Sprintf("Left out record %s of %s: record %s took its place while the backup was made.", rivals[0].ID, from.Table, row.ID)
	if err := r.Records.Delete(ctx, from.Table, rivals[0].ID); err != nil {
		return err
	}
	return r.Records.Insert(ctx, from.Table, row)
}
