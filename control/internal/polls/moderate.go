package polls

import (
	"cmp"
	"context"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/shared/account"
	"waypost/shared/poll"
)

// shownTexts is how many words or nicknames the owner is offered for removal. Any other can be removed by typing it.
const shownTexts = 200

// Submissions is what voters have typed into a poll, as its owner sees it.
type Submissions struct {
	Poll *poll.Poll
	// Entries includes those that wait for approval.
	Entries []poll.Entry
	// Words are the commonest, and Nicknames those of the best players so far.
	Words     []poll.Word
	Nicknames []string
}

// Submissions returns what the owner can moderate.
func (s *Service) Submissions(ctx context.Context, actor access.Actor, id string) (Submissions, error) {
	p, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return Submissions{}, err
	}
	all := Submissions{Poll: &p}
	if p.IsQuiz() {
		players, err := s.ballots.Players(ctx, &p)
		for _, score := range players.Top(shownTexts) {
			if score.Nickname != "" && !slices.Contains(all.Nicknames, score.Nickname) {
				all.Nicknames = append(all.Nicknames, score.Nickname)
			}
		}
		return all, err
	}
	tally, err := s.ballots.Read(ctx, p.TallyID())
	words := p.Results(tally, s.Now()).AllWords
	all.Entries, all.Words = tally.Entries(), words[:min(len(words), shownTexts)]
	return all, err
}

// Moderate applies a ruling. Results that are asked for after it has returned show it, on every edge.
func (s *Service) Moderate(ctx context.Context, actor access.Actor, id string, ruling poll.Ruling) error {
	p, err := s.authorized(ctx, actor, id, account.Editor)
	if err != nil {
		return err
	}
	if err := s.ballots.Moderate(ctx, &p, ruling); err != nil {
		return err
	}
	if ruling.Nickname != "" && p.Room != "" {
		err = s.removeFromOtherQuizzes(ctx, &p, ruling.Nickname)
	}
	return cmp.Or(s.audit.Append(ctx, actor, rulingEvent(&p, ruling)), err)
}

// rulingEvent leaves out the voter's text, which the log would keep for longer than the poll does.
func rulingEvent(p *poll.Poll, r poll.Ruling) audit.Event {
	removed := ""
	switch {
	case r.Remove:
		removed = "entry"
	case r.Word != "":
		removed = "word"
	case r.Nickname != "":
		removed = "nickname"
	}
	subject := audit.OfPoll(p)
	subject.Fields = []audit.Field{audit.Value("entry", r.Entry), audit.Value("approved", r.Approved), audit.Value("answered", r.Answered), audit.Value("removed", removed)}
	return audit.Did("moderated", subject)
}
