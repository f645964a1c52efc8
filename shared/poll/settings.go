package poll

import (
	"cmp"
	"slices"
	"strings"

	"waypost/shared/fault"
)

// Kind says what a ballot means.
type Kind string

// A ballot is a set of options, or an order of preference.
const (
	Choice Kind = "choice"
	Ranked Kind = "ranked"
)

// Identity says what counts as one voter.
type Identity string

// The values of one_vote_per.
const (
	PerBrowser Identity = "browser"
	PerIP      Identity = "ip"
	PerInvite  Identity = "invite"
	Unlimited  Identity = "none"
)

// Visibility says who sees the results besides the owner.
type Visibility string

// The values of show_results.
const (
	Always     Visibility = "always"
	AfterVote  Visibility = "after_vote"
	AfterClose Visibility = "after_close"
	OwnerOnly  Visibility = "owner"
)

// Settings are a poll's rules. Clean fills in the defaults.
type Settings struct {
	Kind       Kind `json:"kind,omitempty"`
	MinChoices int  `json:"min_choices,omitempty"`
	// MaxChoices is 0 for all, however many options an edit leaves.
	MaxChoices  int        `json:"max_choices,omitempty"`
	OneVotePer  Identity   `json:"one_vote_per,omitempty"`
	AllowChange bool       `json:"allow_change,omitempty"`
	ShowResults Visibility `json:"show_results,omitempty"`
}

// MostChoices is how many options one ballot may hold.
func (p *Poll) MostChoices() int { return cmp.Or(p.MaxChoices, len(p.Options)) }

func (s *Settings) clean(options int) error {
	s.MinChoices = cmp.Or(s.MinChoices, 1)
	if err := cmp.Or(
		oneOf("kind", &s.Kind, Choice, Ranked),
		oneOf("one_vote_per", &s.OneVotePer, PerBrowser, PerIP, PerInvite, Unlimited),
		oneOf("show_results", &s.ShowResults, Always, AfterVote, AfterClose, OwnerOnly),
	); err != nil {
		return err
	}
	switch {
	case s.Kind == Ranked && options > MaxRankedOptions:
		return fault.Invalid("options", "A ranked poll has at most %d options; this one has %d.", MaxRankedOptions, options)
	case s.MinChoices < 1 || s.MinChoices > options:
		return fault.Invalid("min_choices", "The fewest choices must be from 1 to %d, the number of options.", options)
	case s.MaxChoices != 0 && (s.MaxChoices < s.MinChoices || s.MaxChoices > options):
		return fault.Invalid("max_choices", "The most choices must be from %d to %d, the number of options.", s.MinChoices, options)
	case s.AllowChange && s.OneVotePer == Unlimited:
		return fault.Invalid("allow_change", "A vote can be changed only where voters are told apart. Allow one vote per browser, address or invite.").
			OnPages("A vote can be changed only where voters are told apart. Untick this, or choose a limit under “One vote per”.")
	}
	return nil
}

// oneOf checks a value against those allowed, of which the first is the default.
func oneOf[T ~string](field string, value *T, allowed ...T) error {
	if *value = cmp.Or(*value, allowed[0]); slices.Contains(allowed, *value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fault.Invalid(field, "%s cannot be %.40q. Use one of: %s.", field, string(*value), strings.Join(names, ", ")).OnPages("Choose one from the list.")
}
