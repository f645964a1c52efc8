// Package release frees the keys of links, polls and rooms that have ended, and deletes their clicks and votes.
package release

import (
	"context"
	"errors"
	"time"

	"waypost/control/internal/config"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/jobs"
	"waypost/control/internal/parallel"
	"waypost/shared/ballotbox"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// Service releases keys.
type Service struct {
	*config.Settings
	stores      stores
	edges       *edgecache.Notifier
	ballots     ballotbox.Box
	releases    jobs.Kind[[]item]
	aliasChecks jobs.Kind[aliasCheck]
}

type stores struct {
	Keys        store.Keys
	Links       store.Links
	Polls       store.Polls
	PollInvites store.Table[poll.Invites]
	PollRuns    store.Table[poll.Run]
	Visits      store.Visits
	VisitCounts store.Table[link.Visits]
	Analytics   store.Analytics
	Rooms       store.Rooms
	Aliases     store.Aliases
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, edges *edgecache.Notifier) *Service {
	own := stores{all.Keys, all.Links, all.Polls, all.PollInvites, all.PollRuns, all.Visits, all.VisitCounts, all.Analytics, all.Rooms, all.Aliases}
	s := &Service{Settings: settings, stores: own, edges: edges, ballots: ballotbox.New(all)}
	s.releases = jobs.Register(queue, "release", s.release)
	s.aliasChecks = jobs.Register(queue, "free_aliases", s.checkAliases)
	return s
}

const batchSize = 500

// item names a link, a poll or a room in the payload of the job that frees its key, if that is due, and erases its data.
type item struct {
	Name      link.Name `json:"name"`
	Link      string    `json:"link,omitempty"`
	Workspace string    `json:"workspace,omitempty"`
	Poll      string    `json:"poll,omitempty"`
	Invites   bool      `json:"invites,omitempty"`
	Resets    int       `json:"resets,omitempty"`
	Room      string    `json:"room,omitempty"`
	// Address is a poll's or a room's.
	Address link.Address `json:"address,omitzero"`
}

func itemOf(h store.Holder) (_ item, due time.Time) {
	switch {
	case h.Link != nil:
		return item{Name: h.Link.Name, Link: h.Link.ID, Workspace: h.Link.Workspace}, h.Link.ReleaseAt()
	case h.Poll != nil:
		return item{Name: h.Poll.Name(), Poll: h.Poll.ID, Invites: h.Poll.Invites > 0, Resets: h.Poll.Resets, Address: h.Poll.Address}, h.Poll.ReleaseAt()
	case h.Room != nil:
		return item{Name: h.Room.Name(), Room: h.Room.ID, Address: h.Room.Address}, h.Room.ReleaseAt()
	}
	return item{}, time.Time{}
}

// FindDue starts jobs for the links and polls that ended long enough ago.
func (s *Service) FindDue(ctx context.Context) error {
	for {
		holders, err := s.stores.Keys.Releasable(ctx, s.Now(), batchSize)
		if err != nil || len(holders) == 0 {
			return err
		}
		batch := make([]item, len(holders))
		for i, h := range holders {
			batch[i], _ = itemOf(h)
		}
		if done, err := s.releases.Start(ctx, batch, time.Hour); !done {
			return err
		}
	}
}

// Schedule erases a deleted link's clicks when they are due. Call it before another link
// takes the key, since the deleted one then leaves the catalog, where FindDue looks.
func (s *Service) Schedule(ctx context.Context, deleted *link.Link) error {
	it, due := itemOf(store.Holder{Link: deleted})
	return s.releases.Add(ctx, []item{it}, due.Sub(s.Now()))
}

// DeletePoll deletes a poll and its votes now, or returns store.ErrStale.
// It stores a job first, which erases the votes if this process dies in between.
func (s *Service) DeletePoll(ctx context.Context, p poll.Poll) error {
	it, _ := itemOf(store.Holder{Poll: &p})
	if err := s.releases.Add(ctx, []item{it}, 2*store.WriteDeadline); err != nil {
		return err
	}
	return s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
		if err := s.stores.Polls.Remove(ctx, p); err != nil {
			return err
		}
		return errors.Join(s.eraseVotes(ctx, it), s.FreeAlias(ctx, p.ID, p.NameOf(p.ID)))
	}, p.Name())
}

// release deletes the items that are due from the catalog, and then erases the data of all that are gone from it.
func (s *Service) release(ctx context.Context, batch []item) error {
	if err := errors.Join(parallel.Each(len(batch), func(i int) error { return s.freeKey(ctx, batch[i]) })...); err != nil {
		return err
	}
	return s.eraseData(ctx, batch)
}

func (s *Service) freeKey(ctx context.Context, it item) error {
	holders, err := s.stores.Keys.Resolve(ctx, []link.Name{it.Name})
	if err != nil {
		return err
	}
	h := holders[0]
	if now, due := itemOf(h); now.Link != it.Link || now.Poll != it.Poll || now.Room != it.Room || due.IsZero() || due.After(s.Now()) {
		return nil
	}
	err = s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
		if h.Link != nil {
			return s.stores.Links.Remove(ctx, *h.Link)
		}
		if h.Room != nil {
			return s.stores.Rooms.Remove(ctx, *h.Room)
		}
		return s.stores.Polls.Remove(ctx, *h.Poll)
	}, it.Name)
	if errors.Is(err, store.ErrStale) { // renewed, or released by another control
		return nil
	}
	return err
}
