package poll

import (
	"net/url"

	"waypost/shared/i18n"
)

// Kind names a kind of poll.
type Kind string

// The kinds: a ballot is a set of options, or an order of preference.
const (
	Choice Kind = "choice"
	Ranked Kind = "ranked"
)

// kinds lists every kind of poll. The first is the default.
var kinds = []kindRules{choice{}, ranked{}}

// Settings are a poll's rules, for all kinds. Clean fills in the defaults.
type Settings struct {
	Kind       Kind `json:"kind,omitempty"`
	MinChoices int  `json:"min_choices,omitempty"`
	// MaxChoices is 0 for "all", which stays true when an edit adds options.
	MaxChoices  int        `json:"max_choices,omitempty"`
	OneVotePer  Identity   `json:"one_vote_per,omitempty"`
	AllowChange bool       `json:"allow_change,omitempty"`
	ShowResults Visibility `json:"show_results,omitempty"`
}

// NumberSetting is an integer of Settings as a form shows it. An empty field is 0, the default.
type NumberSetting struct {
	Name, Label, Placeholder, Hint string
	Value                          *int
}

// Numbers lists the integer settings for the form of a new poll.
func (s *Settings) Numbers() []NumberSetting {
	return []NumberSetting{
		{"min_choices", "Fewest choices", "1", "", &s.MinChoices},
		{"max_choices", "Most choices", "All", "1 makes it a single choice.", &s.MaxChoices},
	}
}

// Results is the results object of the API. A kind's own results are a field that other kinds leave out.
type Results struct {
	Poll Summary `json:"poll"`
	// Votes holds first preferences in a ranked poll.
	Votes Votes `json:"votes"`
	// Total is the sum of Votes, and Voters is the number of ballots.
	Total  int64          `json:"total"`
	Voters int64          `json:"voters"`
	Ranked *RankedResults `json:"ranked,omitempty"`
}

// kindRules is all that differs between kinds of poll, apart from their templates.
type kindRules interface {
	info() KindInfo
	// cleanOptions and cleanSettings validate what the owner typed, and fill in the defaults.
	cleanOptions(p *Poll, maxOptions int) error
	cleanSettings(p *Poll) error
	// instruction, readForm and check are described at the methods of Poll that call them.
	instruction(p *Poll) i18n.Message
	readForm(p *Poll, form url.Values) (Ballot, Places, error)
	check(p *Poll, b Ballot) error
	// marks names the counters that a valid ballot increments, and count turns the counters into results.
	marks(b Ballot) Marks
	count(p *Poll, t Tally, r *Results)
}

// KindInfo is how pages present a kind.
type KindInfo struct {
	Name Kind
	// Label is its entry in the form for a new poll. Badge, if any, marks its polls in the dashboard.
	Label, Badge string
	// Script is the asset, if any, that its ballot page loads.
	Script string
}

// Kinds lists the kinds, the default first.
func Kinds() (all []Kind) {
	for _, rules := range kinds {
		all = append(all, rules.info().Name)
	}
	return all
}

// Info describes the kind.
func (k Kind) Info() KindInfo { return k.rules().info() }

// rules returns the default kind's rules for an empty or unknown name.
func (k Kind) rules() kindRules {
	for _, rules := range kinds {
		if rules.info().Name == k {
			return rules
		}
	}
	return kinds[0]
}
