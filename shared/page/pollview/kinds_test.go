package pollview

import (
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"waypost/shared/page"
	"waypost/shared/poll"
)

func TestEveryKindShowsItsBallotAndItsResults(t *testing.T) {
	set, err := page.NewSet(page.Source{Files: fstest.MapFS{"templates/both.html": {
		Data: []byte(`{{partial (print .Ballot.Poll.Kind "-ballot") .Ballot}}{{template "poll-results" .Results}}`),
	}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range poll.Kinds() {
		p := &poll.Poll{Title: "Lunch?", Options: []string{"<Soup>", "Pie"}, Settings: poll.Settings{Kind: kind}}
		if err := p.Clean(poll.DefaultMaxOptions); err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		if empty, _, err := p.ReadAnswer(url.Values{}); err == nil {
			if _, err := p.Encode(empty); err == nil {
				t.Errorf("%s accepts an empty form", kind)
			}
		}
		marks, err := p.Encode(poll.Answer{Options: poll.Ballot{0}, Words: []string{"<Soup>"}})
		counted := "1 voter"
		if kind == poll.Questions {
			_, marks, err = p.NewEntry("<Soup>", "key", time.Now())
			counted = "1 question"
		}
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		tally := poll.Tally{Ballots: 1, Counts: map[poll.Mark]int64{}}
		for mark := range marks.All() {
			tally.Counts[mark]++
		}
		var html strings.Builder
		err = set.RenderPart(&html, "both", "content", struct {
			page.Meta
			Ballot  Ballot
			Results Results
		}{Ballot: NewBallot(p, nil, nil), Results: New(p.Results(tally, time.Now()))})
		if got := html.String(); err != nil || !strings.Contains(got, p.Instruction()) || !strings.Contains(got, counted) || strings.Contains(got, "<Soup>") {
			t.Errorf("%s: got %s, %v", kind, got, err)
		}
	}
}
