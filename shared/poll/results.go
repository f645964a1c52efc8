package poll

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Summary is the part of a poll that is shown with its results.
type Summary struct {
	ID         string     `json:"id"`
	Title      string     `json:"title"`
	Options    []string   `json:"options"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	ClosesAt   *time.Time `json:"closes_at"`
	Closed     bool       `json:"closed"`
	Kind       Kind       `json:"kind"`
	MinChoices int        `json:"min_choices"`
	MaxChoices int        `json:"max_choices"`
	// ReopenedAt is left out unless voting has ended and begun again.
	ReopenedAt *time.Time `json:"reopened_at,omitempty"`
	// Waiting says that voting is yet to begin, or is paused.
	Waiting bool `json:"waiting,omitempty"`

	Scale     int  `json:"scale,omitempty"`
	MaxWords  int  `json:"max_words,omitempty"`
	Moderated bool `json:"moderated,omitempty"`
	Quiz      bool `json:"quiz,omitempty"`
	TimeLimit int  `json:"time_limit,omitempty"`
	// EndsAt is when a quiz's time is up, once its clock runs.
	EndsAt *time.Time `json:"ends_at,omitempty"`
}

// Results computes the results from a tally. They never hold a quiz's right answer, which Reveal adds.
func (p *Poll) Results(t Tally, now time.Time) Results {
	r := Results{Voters: t.Ballots, Votes: make(Votes, 0, len(p.Options)), Poll: Summary{
		ID: p.ID, Title: p.Title, Options: p.Options, Kind: p.Kind, MinChoices: p.MinChoices, MaxChoices: p.MostChoices(),
		CreatedAt: p.CreatedAt, ExpiresAt: optional(p.ExpiresAt), ClosesAt: optional(p.ClosesAt), Closed: p.Closed(now),
		ReopenedAt: optional(p.ReopenedAt), Waiting: p.Waiting && !p.Closed(now),
		Scale: p.Scale, MaxWords: p.MaxWords, Moderated: p.Moderated, Quiz: p.IsQuiz(), TimeLimit: p.TimeLimit, EndsAt: optional(p.timeUpAt()),
	}}
	p.Kind.rules().count(p, t, &r)
	return r
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// Count is one option's votes.
type Count struct {
	Option string
	Votes  int64
}

// Votes is written as a JSON object whose keys keep the order of the poll's options.
type Votes []Count

// MarshalJSON writes {"Go": 42, "Rust": 0}.
func (v Votes) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, count := range v {
		key, err := json.Marshal(count.Option)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "%s:%d", key, count.Votes)
	}
	return append(text, '}'), nil
}

// UnmarshalJSON reads what MarshalJSON wrote, in the same order.
func (v *Votes) UnmarshalJSON(text []byte) error {
	var counts map[string]int64
	if err := json.Unmarshal(text, &counts); err != nil {
		return err
	}
	*v = make(Votes, 0, len(counts))
	tokens := json.NewDecoder(bytes.NewReader(text))
	for len(*v) < len(counts) {
		token, err := tokens.Token()
		if err != nil {
			return err
		}
		if option, isKey := token.(string); isKey {
			*v = append(*v, Count{Option: option, Votes: counts[option]})
		}
	}
	return nil
}
