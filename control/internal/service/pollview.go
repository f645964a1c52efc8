package service

import (
	"cmp"
	"context"

	"waypost/shared/account"
	"waypost/shared/poll"
)

// Open and Closed are the statuses of a poll, besides Expired and Blocked.
const (
	Open   Status = "open"
	Closed Status = "closed"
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
	// ManageToken is set once, when a stranger has made the poll.
	ManageToken string
}

// Poll returns one poll with its number of voters.
func (s *Service) Poll(ctx context.Context, actor Actor, id string) (Poll, error) {
	p, err := s.pollFor(ctx, actor, id, account.Viewer)
	if err != nil {
		return Poll{}, err
	}
	return s.showPoll(ctx, p), nil
}

// Polls lists the polls of the actor's workspace, newest first.
func (s *Service) Polls(ctx context.Context, actor Actor, paging Paging) (List[Poll], error) {
	if err := actor.need(account.Viewer); err != nil {
		return List[Poll]{}, err
	}
	page, err := paging.page()
	if err != nil {
		return List[Poll]{}, err
	}
	polls, err := s.stores.Polls.List(ctx, actor.Workspace, page)
	if err != nil {
		return List[Poll]{}, err
	}
	list := listOf(polls, page.Limit, func(p poll.Poll) string { return cursorAt(p.CreatedAt, p.ID) })
	return List[Poll]{Items: s.showPolls(ctx, list.Items), NextCursor: list.NextCursor}, nil
}

// PollResults returns the results to the poll's owner, whatever show_results says, and also after expiry.
func (s *Service) PollResults(ctx context.Context, actor Actor, id string) (poll.Results, error) {
	p, err := s.pollFor(ctx, actor, id, account.Viewer)
	if err != nil {
		return poll.Results{}, err
	}
	tally, err := s.ballots.Read(ctx, id)
	if err != nil {
		return poll.Results{}, err
	}
	return p.Results(tally, s.now()), nil
}

func (s *Service) viewOfPoll(p poll.Poll) Poll {
	view := Poll{Poll: p, PageURL: p.PageURL(s.BaseURL), Status: Open}
	switch now := s.now(); {
	case p.Blocked:
		view.Status = Blocked
	case p.Expired(now):
		view.Status = Expired
	case p.Closed(now):
		view.Status = Closed
	}
	return view
}

func (s *Service) showPoll(ctx context.Context, p poll.Poll) Poll {
	return s.showPolls(ctx, []poll.Poll{p})[0]
}

// showPolls returns the polls with their voters, as far as those can be read in time.
func (s *Service) showPolls(ctx context.Context, polls []poll.Poll) []Poll {
	ctx, cancel := context.WithTimeout(ctx, countsDeadline)
	defer cancel()
	views := make([]Poll, len(polls))
	failures := inParallel(len(polls), func(i int) error {
		ballots, err := s.ballots.Ballots(ctx, polls[i].ID)
		views[i] = s.viewOfPoll(polls[i])
		views[i].Voters, views[i].VotersUnknown = ballots, err != nil
		return err
	})
	if err := cmp.Or(failures...); err != nil {
		s.log.Warn("showing polls without their voters", "error", err)
	}
	return views
}
