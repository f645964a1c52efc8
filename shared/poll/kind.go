package poll

import "net/url"

// Kind names a kind of poll.
type Kind string

// The kinds: a ballot is a set of options, or an order of preference.
const (
	Choice Kind = "choice"
	Ranked Kind = "ranked"
)

// kinds lists every kind of poll. The first is the default.
var kinds = []kindRules{choice{}, ranked{}}

// kindRules is all that differs between kinds of poll, apart from their templates.
type kindRules interface {
	info() KindInfo
	// cleanOptions and cleanSettings validate what the owner typed, and fill in the defaults.
	cleanOptions(p *Poll, maxOptions int) error
	cleanSettings(p *Poll) error
	// instruction, readForm and check are described at the methods of Poll that call them.
	instruction(p *Poll) string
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
