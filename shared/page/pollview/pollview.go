// Package pollview lays out a poll's ballot and results for the templates of its kind, and the results as CSV.
package pollview

import (
	"cmp"
	"slices"
	"strings"

	"waypost/shared/i18n"
	"waypost/shared/page/chart"
	"waypost/shared/poll"
)

// Ballot is the data of a kind's ballot template.
type Ballot struct {
	Poll    *poll.Poll
	Options []BallotOption
	// Typed fills the form's text fields.
	Typed poll.Answer
}

// BallotOption is one option on the form. Its Place counts from 1, and is 0 if it is not selected.
type BallotOption struct {
	Index, Place int
	Text         string
}

// NewBallot shows the places of a rejected form or, if they are nil, the voter's own ballot.
func NewBallot(p *poll.Poll, places poll.Places, own poll.Ballot) Ballot {
	b := Ballot{Poll: p}
	for i, text := range p.Options {
		option := BallotOption{Index: i, Text: text, Place: places[i]}
		if places == nil {
			option.Place = slices.Index(own, i) + 1
		}
		b.Options = append(b.Options, option)
	}
	return b
}

// ByPlace lists the selected options in order, and then the others.
func (b Ballot) ByPlace() []BallotOption {
	return slices.SortedStableFunc(slices.Values(b.Options), func(x, y BallotOption) int {
		return cmp.Compare(cmp.Or(x.Place, poll.MaxOptions), cmp.Or(y.Place, poll.MaxOptions))
	})
}

// Places lists the places that an option can be given.
func (b Ballot) Places() (places []int) {
	for i := range b.Poll.MostChoices() {
		places = append(places, i+1)
	}
	return places
}

// Results is the data of the template "poll-results".
type Results struct {
	poll.Results
	Bars  chart.Bars
	Donut chart.Donut
	// BasisText says what the bars and their shares measure, and Basis is that in English.
	BasisText i18n.Message
	Basis     string
	// Runoff has a row for each option of a ranked poll, and a cell for each round that it ran in.
	Runoff []RunoffRow
	// Cloud lays out a word cloud's words.
	Cloud []CloudWord
}

// RunoffRow is one option's way through an instant-runoff count.
type RunoffRow struct {
	Option string
	Rounds []RunoffCell
}

// RunoffCell is an option in one round. It is not Running in the rounds after it was Eliminated.
type RunoffCell struct {
	Votes                    int64
	Running, Eliminated, Won bool
}

// New lays out results.
func New(r poll.Results) Results {
	items := make([]chart.Item, len(r.Votes))
	for i, count := range r.Votes {
		items[i] = chart.Item{Label: count.Option, Value: count.Votes}
	}
	view := Results{Results: r, Bars: chart.Results(items, r.Voters), Donut: chart.NewDonut(items, "votes")}
	view.Cloud = cloudOf(r.Words)
	markCorrect(view.Bars, r.Correct)
	view.Donut.UnitText = i18n.N(r.Total, "vote", "votes")
	switch {
	case r.Ranked != nil:
		view.BasisText, view.Runoff = i18n.M("First preferences, as shares of voters"), runoffRows(r.Poll.Options, r.Ranked.IRV)
	case r.Poll.MaxChoices > 1:
		view.BasisText = i18n.M("Shares of voters, who could each choose several")
	default:
		view.BasisText = i18n.M("Shares of voters")
	}
	view.Basis = view.BasisText.String()
	return view
}

// Names joins options that are tied.
func (Results) Names(options []string) string { return strings.Join(options, " = ") }

// Ordinal turns an index into the number that people count it as.
func (Results) Ordinal(index int) int { return index + 1 }

func runoffRows(options []string, runoff poll.Runoff) []RunoffRow {
	rows := make([]RunoffRow, len(options))
	for i, option := range options {
		rows[i] = RunoffRow{Option: option, Rounds: make([]RunoffCell, len(runoff.Rounds))}
		for n, round := range runoff.Rounds {
			if at := slices.IndexFunc(round.Votes, func(c poll.Count) bool { return c.Option == option }); at >= 0 {
				rows[i].Rounds[n] = RunoffCell{
					Votes: round.Votes[at].Votes, Running: true, Eliminated: slices.Contains(round.Eliminated, option),
					Won: n == len(runoff.Rounds)-1 && slices.Contains(runoff.Winners, option),
				}
			}
		}
	}
	return rows
}
