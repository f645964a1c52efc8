package poll

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/shared/fault"
)

func sample(t *testing.T) *Poll {
	t.Helper()
	p := &Poll{ID: NewID(), Title: " Best language? ", Options: []string{"Zig", "Go", `a, "b"`}}
	if err := p.Clean(DefaultMaxOptions); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCleanFillsInDefaults(t *testing.T) {
	p := sample(t)
	want := Settings{Kind: Choice, MinChoices: 1, OneVotePer: PerBrowser, ShowResults: Always}
	if p.Settings != want || p.Title != "Best language?" || !regexp.MustCompile(`^[0-9A-Za-z]{7}$`).MatchString(p.ID) {
		t.Errorf("got %+v", p)
	}
}

func TestCleanNamesTheFieldAtFault(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		name, field string
		change      func(*Poll)
	}{
		{"100 emoji are one option", "", func(p *Poll) { p.Options[0] = strings.Repeat("🎉", 100) }},
		{"101 emoji are too many", "options", func(p *Poll) { p.Options[0] = strings.Repeat("🎉", 101) }},
		{"a short title", "title", func(p *Poll) { p.Title = " ab " }},
		{"a title that is not UTF-8", "title", func(p *Poll) { p.Title = "caf\xe9" }},
		{"one option", "options", func(p *Poll) { p.Options = p.Options[:1] }},
		{"eleven options", "options", func(p *Poll) { p.Options = strings.Split("abcdefghijk", "") }},
		{"a blank option", "options", func(p *Poll) { p.Options[1] = "  " }},
		{"an option of two lines", "options", func(p *Poll) { p.Options[1] = "a\nb" }},
		{"the same text in two encodings", "options", func(p *Poll) { p.Options = []string{"caf\u00e9", "cafe\u0301 "} }},
		{"an unknown kind", "kind", func(p *Poll) { p.Kind = "score" }},
		{"more choices needed than there are", "min_choices", func(p *Poll) { p.MinChoices = 4 }},
		{"most below fewest", "max_choices", func(p *Poll) { p.MinChoices, p.MaxChoices = 2, 1 }},
		{"changing a vote without a voter", "allow_change", func(p *Poll) { p.OneVotePer, p.AllowChange = Unlimited, true }},
		{"closing after expiry", "closes_at", func(p *Poll) { p.ExpiresAt, p.ClosesAt = now, now.Add(time.Second) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, field := sample(t), ""
			c.change(p)
			err := p.Clean(DefaultMaxOptions)
			if err != nil {
				field = fault.From(err).Field
			}
			if field != c.field {
				t.Errorf("got %v on %q, want field %q", err, field, c.field)
			}
		})
	}
}

func TestBallotsAreCheckedInOrder(t *testing.T) {
	p := sample(t)
	p.MaxChoices = 2
	for _, c := range []struct {
		ballot Ballot
		want   fault.Code
	}{
		{nil, fault.InvalidRequest}, {Ballot{9, -1}, fault.InvalidRequest}, {Ballot{0, 0, 3}, fault.InvalidOption},
		{Ballot{0, 1, 0}, fault.DuplicateOption}, {Ballot{0, 1, 2}, fault.InvalidRequest}, {Ballot{2, 0}, ""},
	} {
		if err := p.Check(c.ballot); (c.want == "") != (err == nil) || (err != nil && !fault.Is(err, c.want)) {
			t.Errorf("%v: got %v, want %q", c.ballot, err, c.want)
		}
	}
}

func TestResultsKeepTheOrderOfOptionsThroughJSON(t *testing.T) {
	p := sample(t)
	results := p.Results(tallyOf(p, []Ballot{{0, 2}, {2}}), time.Now())
	text, err := json.Marshal(results)
	if want := `"votes":{"Zig":1,"Go":0,"a, \"b\"":2},"total":3,"voters":2}`; err != nil || !strings.HasSuffix(string(text), want) {
		t.Fatalf("got %s, %v; want it to end in %s", text, err, want)
	}
	var back Results
	if err := json.Unmarshal(text, &back); err != nil || !slices.Equal(back.Votes, results.Votes) {
		t.Errorf("read back %v, %v", back.Votes, err)
	}
}

func TestShapeChangesExactlyWithFrozenFields(t *testing.T) {
	p := sample(t)
	for field, change := range map[string]func(*Poll){
		"": func(p *Poll) {
			p.Title, p.AllowChange, p.ShowResults, p.ClosesAt, p.MaxChoices = "New", true, OwnerOnly, time.Now(), 3
		},
		"options":      func(p *Poll) { p.Options = []string{"Go", "Zig", `a, "b"`} },
		"kind":         func(p *Poll) { p.Kind = Ranked },
		"min_choices":  func(p *Poll) { p.MinChoices = 2 },
		"max_choices":  func(p *Poll) { p.MaxChoices = 2 },
		"one_vote_per": func(p *Poll) { p.OneVotePer = PerIP },
	} {
		next := *p
		change(&next)
		if got, same := p.FrozenField(&next), p.Gate().Shape == next.Gate().Shape; got != field || same != (field == "") {
			t.Errorf("changing %q: frozen field %q, same shape %v", field, got, same)
		}
	}
}

func TestAnInviteNamesItsSet(t *testing.T) {
	set, tokens := NewInvites("Ab3dE9x", 120, 2)
	if id, ok := InvitesID("Ab3dE9x", tokens[1]); !ok || id != set.ID || !set.Has(tokens[1]) || set.Has(tokens[1]+"a") {
		t.Errorf("token %s led to %q, %v; its set is %+v", tokens[1], id, ok, set)
	}
	if _, ok := InvitesID("Ab3dE9x", "wpi../x_abc"); ok {
		t.Error("a token without a number was taken for an invite")
	}
}
