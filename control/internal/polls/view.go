package polls

import (
	"cmp"
	"context"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/control/internal/parallel"
	"waypost/shared/account"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// countsDeadline is how long a read of polls waits for their numbers of voters.
const countsDeadline = 1500 * time.Millisecond

// Status says whether a poll takes votes, or why not.
type Status string

// The statuses of a poll.
const (
	Open    Status = "open"
	Waiting Status = "waiting"
	Closed  Status = "closed"
	Expired Status = "expired"
	Blocked Status = "blocked"
)

// Poll is a poll as its owner sees it.
type Poll struct {
	poll.Poll
	// PageURL is the ballot. Its other pages add /results, /results.csv, /present and /embed.
	PageURL string
	Status  Status
	Voters  int64
	// VotersUnknown says that the tally could not be read just now.
	VotersUnknown bool
	// ManageToken is set once, when an anonymous caller has made the poll.
	ManageToken string
}

// Get returns one poll with its number of voters.
func (s *Service) Get(ctx context.Context, actor access.Actor, id string) (Poll, error) {
	p, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return Poll{}, err
	}
	return s.withCount(ctx, p), nil
}

// List lists the polls of the actor's workspace, newest first, without the questions of rooms.
func (s *Service) List(ctx context.Context, actor access.Actor, request paging.Request) (paging.Page[Poll], error) {
	if err := actor.Need(account.Viewer); err != nil {
		return paging.Page[Poll]{}, err
	}
	page, err := request.NewestFirst()
	if err != nil {
		return paging.Page[Poll]{}, err
	}
	// One more than fits on the page tells that another follows.
	var polls []poll.Poll
	for next := page; len(polls) < page.Limit; {
		batch, err := s.stores.Polls.List(ctx, actor.Workspace, next)
		if err != nil {
			return paging.Page[Poll]{}, err
		}
		last := len(batch) < next.Limit
		if !last {
			next.After = store.Position{CreatedAt: batch[len(batch)-1].CreatedAt, ID: batch[len(batch)-1].ID}
		}
		polls = append(polls, slices.DeleteFunc(batch, func(p poll.Poll) bool { return p.Room != "" })...)
		if last {
			break
		}
	}
	list := paging.PageOf(polls[:min(len(polls), page.Limit)], page.Limit, func(p poll.Poll) string { return paging.CursorAt(p.CreatedAt, p.ID) })
	return paging.Page[Poll]{Items: s.WithCounts(ctx, list.Items), NextCursor: list.NextCursor}, nil
}

// Results returns the results to the poll's owner, whatever show_results says, and also after expiry.
func (s *Service) Results(ctx context.Context, actor access.Actor, id string) (poll.Results, error) {
	p, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return poll.Results{}, err
	}
	return s.ballots.Results(ctx, &p)
}

func (s *Service) view(p poll.Poll) Poll {
	view := Poll{Poll: p, PageURL: p.PageURL(s.BaseURL), Status: Open}
	switch now := s.Now(); {
	case p.Blocked:
		view.Status = Blocked
	case p.Expired(now):
		view.Status = Expired
	case p.Closed(now):
		view.Status = Closed
	case p.Waiting:
		view.Status = Waiting
	}
	return view
}

func (s *Service) withCount(ctx context.Context, p poll.Poll) Poll {
	return s.WithCounts(ctx, []poll.Poll{p})[0]
}

// WithCounts returns the polls with their voters, as far as those can be read in time.
func (s *Service) WithCounts(ctx context.Context, polls []poll.Poll) []Poll {
	ctx, cancel := context.WithTimeout(ctx, countsDeadline)
	defer cancel()
	views := make([]Poll, len(polls))
	failures := parallel.Each(len(polls), func(i int) error {
		ballots, err := s.ballots.Ballots(ctx, polls[i].TallyID())
		views[i] = s.view(polls[i])
		views[i].Voters, views[i].VotersUnknown = ballots, err != nil
		return err
	})
	if err := cmp.Or(failures...); err != nil {
		s.Log.Warn("showing polls without their voters", "error", err)
	}
	return views
}
