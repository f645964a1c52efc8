package api

import (
	"cmp"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// pollFields is a new poll, or the changes to one.
type pollFields struct {
	Title       optional[string]          `json:"title,omitzero" doc:"3 to 200 characters. A new poll needs it."`
	Options     optional[[]string]        `json:"options,omitzero" doc:"2 to 10 different texts of 1 to 100 characters. A choice or a ranking needs them, and other kinds take none."`
	Kind        optional[poll.Kind]       `json:"kind,omitzero" doc:"choice (default), ranked, rating, words or questions."`
	MinChoices  optional[*int]            `json:"min_choices,omitzero" doc:"By default 1."`
	MaxChoices  optional[*int]            `json:"max_choices,omitzero" doc:"By default all."`
	Scale       optional[*int]            `json:"scale,omitzero" doc:"A rating's highest value, 2 to 10. By default 5."`
	MaxWords    optional[*int]            `json:"max_words,omitzero" doc:"How many words a ballot of a word cloud may hold, 1 to 10. By default 3."`
	Moderated   optional[bool]            `json:"moderated,omitzero" doc:"New questions wait for the owner's approval."`
	Correct     optional[[]int]           `json:"correct,omitzero" doc:"Makes a choice a quiz: the indices of the right options."`
	TimeLimit   optional[seconds]         `json:"time_limit,omitzero" doc:"How long a quiz takes votes once voting has opened: up to 3600 seconds, as a number or as a text such as 30s."`
	Waiting     bool                      `json:"waiting,omitempty" doc:"For a new poll: it takes no votes, and its time limit does not run, until it is opened with reopen."`
	OneVotePer  optional[poll.Identity]   `json:"one_vote_per,omitzero" doc:"browser (default), ip, invite or none."`
	AllowChange optional[bool]            `json:"allow_change,omitzero" doc:"A voter's second ballot replaces their first."`
	ShowResults optional[poll.Visibility] `json:"show_results,omitzero" doc:"always (default), after_vote, after_close or owner."`
	Alias       optional[string]          `json:"alias,omitzero" doc:"A name for the poll's address, under the rules for a link's alias. The id works as well."`
	Domain      optional[string]          `json:"domain,omitzero" doc:"One of the workspace's domains, for the poll's address."`
	ClosesAt    optional[time.Time]       `json:"closes_at,omitzero" doc:"When voting ends. A later time reopens a poll whose deadline has passed, but not one that its owner closed."`
	ExpiresAt   optional[time.Time]       `json:"expires_at,omitzero" doc:"When the poll is gone for all but its owner; null is never. By default a week after closes_at, or after now."`
	ExpiresIn   string                    `json:"expires_in,omitempty" doc:"In place of expires_at: a number and s, m, h or d, such as 30d."`
}

func (f *pollFields) input() (polls.Input, error) {
	least, leastErr := choices("min_choices", f.MinChoices)
	most, mostErr := choices("max_choices", f.MaxChoices)
	scale, scaleErr := choices("scale", f.Scale)
	words, wordsErr := choices("max_words", f.MaxWords)
	if len(f.Options.Value) > 0 && !f.Kind.Value.Info().HasOptions {
		return polls.Input{}, fault.Invalid("options", "A poll of the kind %s takes no options.", f.Kind.Value)
	}
	return polls.Input{
		Title: f.Title.Field, Options: f.Options.Field, Correct: f.Correct.Field, Waiting: f.Waiting,
		Settings: func(s *poll.Settings) {
			if f.Kind.Set {
				s.SetKind(f.Kind.Value)
			}
			scale.ApplyTo(&s.Scale)
			words.ApplyTo(&s.MaxWords)
			f.Moderated.ApplyTo(&s.Moderated)
			if f.TimeLimit.Set {
				s.TimeLimit = int(f.TimeLimit.Value)
			}
			least.ApplyTo(&s.MinChoices)
			most.ApplyTo(&s.MaxChoices)
			f.OneVotePer.ApplyTo(&s.OneVotePer)
			f.AllowChange.ApplyTo(&s.AllowChange)
			f.ShowResults.ApplyTo(&s.ShowResults)
		},
		Alias: f.Alias.Field, Domain: f.Domain.Field,
		ClosesAt: f.ClosesAt.Field, Expiry: input.Expiry{At: f.ExpiresAt.Field, In: f.ExpiresIn},
	}, cmp.Or(leastErr, mostErr, scaleErr, wordsErr)
}

// choices refuses 0, which the service would take for the default.
func choices(field string, number optional[*int]) (input.Field[int], error) {
	switch {
	case number.Value == nil:
		return input.Field[int]{Set: number.Set}, nil
	case *number.Value < 1:
		return input.Field[int]{}, fault.Invalid(field, "This number must be 1 or more, or null for the default.")
	}
	return input.Set(*number.Value), nil
}

type pollBody struct {
	PollID     string `json:"poll_id" doc:"The same as id."`
	VoteURL    string `json:"vote_url"`
	ResultsURL string `json:"results_url"`
	PageURL    string `json:"page_url" doc:"The ballot, for people."`

	ID          string          `json:"id"`
	Title       string          `json:"title"`
	Options     []string        `json:"options" nullable:"false"`
	Kind        poll.Kind       `json:"kind" enum:"choice,ranked,rating,words,questions"`
	MinChoices  int             `json:"min_choices"`
	MaxChoices  int             `json:"max_choices"`
	Scale       int             `json:"scale,omitempty"`
	MaxWords    int             `json:"max_words,omitempty"`
	Moderated   *bool           `json:"moderated,omitempty" doc:"Given for the kind questions."`
	Correct     []int           `json:"correct,omitempty"`
	TimeLimit   int             `json:"time_limit,omitempty" doc:"In seconds."`
	OpenedAt    *time.Time      `json:"opened_at,omitempty" doc:"When the time limit began to run."`
	OneVotePer  poll.Identity   `json:"one_vote_per" enum:"browser,ip,invite,none"`
	AllowChange bool            `json:"allow_change"`
	ShowResults poll.Visibility `json:"show_results" enum:"always,after_vote,after_close,owner"`
	CreatedAt   time.Time       `json:"created_at"`
	ClosesAt    *time.Time      `json:"closes_at"`
	ClosedAt    *time.Time      `json:"closed_at" doc:"When the owner closed the poll."`
	ReopenedAt  *time.Time      `json:"reopened_at" doc:"When voting last began again after it had ended."`
	ExpiresAt   *time.Time      `json:"expires_at" doc:"null is never."`

	Alias         string `json:"alias,omitempty"`
	Domain        string `json:"domain,omitempty"`
	Run           int    `json:"run" doc:"The number of the present run: 1, and one more with each reset."`
	Status        string `json:"status" enum:"open,closed,expired,blocked,waiting"`
	Voters        int64  `json:"voters"`
	VotersUnknown bool   `json:"voters_unknown,omitempty" doc:"The tally could not be read just now, so voters is too low."`
	Invites       int    `json:"invites,omitempty" doc:"How many have been made."`
	Workspace     string `json:"workspace,omitempty"`
	ManageToken   string `json:"manage_token,omitempty" doc:"Given once, when the poll is made without an account."`
}

func (a *API) bodyOfPoll(p polls.Poll) pollBody {
	routes := a.app.BaseURL.String() + "/api/v1/polls/" + p.ID
	var moderated *bool
	if p.Kind == poll.Questions {
		moderated = &p.Moderated
	}
	return pollBody{
		PollID: p.ID, VoteURL: routes + "/vote", ResultsURL: routes + "/results", PageURL: p.PageURL,
		ID: p.ID, Title: p.Title, Options: p.Options, Kind: p.Kind, MinChoices: p.MinChoices, MaxChoices: p.MostChoices(),
		Scale: p.Scale, MaxWords: p.MaxWords, Moderated: moderated, Correct: p.Correct, TimeLimit: p.TimeLimit, OpenedAt: orNull(p.OpenedAt),
		OneVotePer: p.OneVotePer, AllowChange: p.AllowChange, ShowResults: p.ShowResults,
		CreatedAt: p.CreatedAt, ClosesAt: orNull(p.ClosesAt), ClosedAt: orNull(p.ClosedAt), ReopenedAt: orNull(p.ReopenedAt), ExpiresAt: orNull(p.ExpiresAt),
		Alias: p.Alias, Domain: p.Domain, Run: p.Resets + 1,
		Status: string(p.Status), Voters: p.Voters, VotersUnknown: p.VotersUnknown, Invites: p.Invites,
		Workspace: p.Workspace, ManageToken: p.ManageToken,
	}
}

func (a *API) answerPoll(p polls.Poll, err error) (*tagged[pollBody], error) {
	return answerTagged(a.bodyOfPoll(p), p.Revision, err)
}

type pollInviteBody struct {
	Token string `json:"token" doc:"Goes into a vote as invite."`
	URL   string `json:"url" doc:"The ballot with the token filled in."`
}

type pollInvitesBody struct {
	Invites []pollInviteBody `json:"invites" nullable:"false"`
}
