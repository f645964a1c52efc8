package poll

import (
	"net/url"

	"waypost/shared/i18n"
)

// Kind names a kind of poll.
type Kind string

// The kinds: a ballot is a set of options, an order of preference, a number, a few words, or a question or its upvote.
const (
	Choice    Kind = "choice"
	Ranked    Kind = "ranked"
	Rating    Kind = "rating"
	Words     Kind = "words"
	Questions Kind = "questions"
)

// kinds lists every kind of poll. The first is the default.
var kinds = []kindRules{choice{}, ranked{}, rating{}, words{}, questions{}}

// Settings are a poll's rules, for all kinds. Clean fills in the defaults.
type Settings struct {
	Kind       Kind `json:"kind,omitempty"`
	MinChoices int  `json:"min_choices,omitempty"`
	// MaxChoices is 0 for "all", which stays true when an edit adds options.
	MaxChoices  int        `json:"max_choices,omitempty"`
	OneVotePer  Identity   `json:"one_vote_per,omitempty"`
	AllowChange bool       `json:"allow_change,omitempty"`
	ShowResults Visibility `json:"show_results,omitempty"`

	// Scale is a rating's highest value, and MaxWords is how many words a ballot of a word cloud may hold.
	Scale    int `json:"scale,omitempty"`
	MaxWords int `json:"max_words,omitempty"`
	// Moderated holds each new question back until the owner approves it.
	Moderated bool `json:"moderated,omitempty"`
	// TimeLimit is how many seconds a quiz takes votes, from the poll's OpenedAt.
	TimeLimit int `json:"time_limit,omitempty"`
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
		{"max_choices", "Most choices", "All", "", &s.MaxChoices},
		{"scale", "Highest value", "5", "From 2 to 10. The lowest is 1.", &s.Scale},
		{"max_words", "Words for each voter", "3", "From 1 to 10.", &s.MaxWords},
		{"time_limit", "Time limit in seconds", "None", "The clock runs once you start the quiz.", &s.TimeLimit},
	}
}

// Results is the results object of the API. A kind's own results are a field that other kinds leave out.
type Results struct {
	Poll Summary `json:"poll"`
	// Votes holds first preferences in a ranked poll.
	Votes Votes `json:"votes"`
	// Total is the sum of Votes, of all words' counts or of the entries' upvotes. Voters is the number of ballots.
	Total  int64          `json:"total"`
	Voters int64          `json:"voters"`
	Ranked *RankedResults `json:"ranked,omitempty"`
	// Average and Spread are a rating's mean and standard deviation. Both are 0 without votes.
	Average *float64 `json:"average,omitempty"`
	Spread  *float64 `json:"spread,omitempty"`
	// Words is the first TopWords of AllWords.
	Words    []Word `json:"words,omitzero"`
	AllWords []Word `json:"-"`
	// Entries holds the approved questions.
	Entries []Entry `json:"entries,omitzero"`
	// Correct, Leaderboard and Standings are a quiz's, and are set only by Reveal.
	Correct     []int     `json:"correct,omitzero"`
	Leaderboard []Score   `json:"leaderboard,omitzero"`
	Standings   Standings `json:"-"`
}

// kindRules is all that differs between kinds of poll, apart from their templates.
type kindRules interface {
	info() KindInfo
	// cleanOptions and cleanSettings validate what the owner typed, and fill in the defaults.
	cleanOptions(p *Poll, maxOptions int) error
	cleanSettings(p *Poll) error
	// instruction, readForm, encode and check are described at the methods of Poll that call them.
	instruction(p *Poll) i18n.Message
	readForm(p *Poll, form url.Values) (Answer, Places, error)
	encode(p *Poll, a Answer) (Marks, error)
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
	// HasOptions says that the owner writes its options.
	HasOptions bool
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
