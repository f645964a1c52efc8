package poll

import (
	"cmp"
	"math"
	"strconv"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// The highest value of a rating. The lowest is 1.
const (
	MinScale     = 2
	DefaultScale = 5
	MaxScale     = 10
)

// rating is a single choice among the options "1" to its scale.
type rating struct{ choice }

func (rating) info() KindInfo { return KindInfo{Name: Rating, Label: "Rating", Badge: "Rating"} }

func (rating) cleanOptions(p *Poll, _ int) error {
	if p.Scale = cmp.Or(p.Scale, DefaultScale); p.Scale < MinScale || p.Scale > MaxScale {
		return fault.Invalid("scale", "A rating goes from 1 to a number from %d to %d.", MinScale, MaxScale)
	}
	p.Options = make([]string, p.Scale)
	for i := range p.Options {
		p.Options[i] = strconv.Itoa(i + 1)
	}
	return nil
}

func (rating) cleanSettings(p *Poll) error {
	p.MinChoices, p.MaxChoices = 1, 1
	return nil
}

func (rating) instruction(p *Poll) i18n.Message { return i18n.M("Rate it from 1 to %d.", p.Scale) }

func (rating) check(p *Poll, b Ballot) error {
	if len(b) != 1 || b[0] < 0 || b[0] >= p.Scale {
		return fault.Invalid("value", `Send a whole number from 1 to %d, such as {"value": 2}.`, p.Scale).WithText(p.InstructionText())
	}
	return nil
}

func (k rating) count(p *Poll, t Tally, r *Results) {
	k.choice.count(p, t, r)
	var sum, squares float64
	for i, count := range r.Votes {
		sum += float64(i+1) * float64(count.Votes)
	}
	votes := float64(max(r.Total, 1))
	average := sum / votes
	for i, count := range r.Votes {
		distance := float64(i+1) - average
		squares += distance * distance * float64(count.Votes)
	}
	r.Average, r.Spread = &average, new(math.Sqrt(squares/votes))
}
