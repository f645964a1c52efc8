package polls

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// expectNot fails if the page shows one of the texts now.
func expectNot(t *testing.T, tab *browser.Tab, texts ...string) {
	t.Helper()
	shown := tab.Text("body")
	for _, text := range texts {
		if strings.Contains(shown, text) {
			t.Errorf("%s says %q:\n%s", tab.URL(), text, shown)
		}
	}
}

func choose(tab *browser.Tab, option string) int {
	tab.Click(`[name=option][value="` + option + `"]`)
	return tab.Follow("#vote")
}

func ballotsStayPrivate(t *testing.T, b *browser.Browser, s *stack.Stack) {
	voter, other := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})
	for identity, notice := range map[string]string{"ip": "A vote from your network is counted", "invite": "A vote with this invitation is counted"} {
		p := create(t, s.Client(), `"allow_change": true, "show_results": "after_vote", "one_vote_per": "`+identity+`"`)
		url := p.PageURL
		if identity == "invite" {
			url = p.invites(t, 1)[0].URL
		}
		voter.Visit(url)
		choose(voter, "1")
		voter.Expect(".tally-basis", "1 voter")
		other.Visit(url)
		if other.Count("input:checked") > 0 {
			t.Errorf("under %s another browser sees the ballot", identity)
		}
		other.Expect(".callout", notice)
		for _, link := range []string{voter.URL(), voter.Href("#to-ballot"), voter.Href("#csv"), other.Href("#to-results")} {
			if strings.Contains(link, "invite") {
				t.Errorf("the invitation is still in %s", link)
			}
		}
		voter.Follow("#to-ballot")
		choose(voter, "2")
		p.expectVotes(t, 0, 0, 1)
	}
}

func onlyVotersAreTold(t *testing.T, b *browser.Browser, s *stack.Stack) {
	voter, reader := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})
	for _, identity := range []string{"browser", "ip", "none"} {
		voter.Visit(create(t, s.Client(), `"one_vote_per": "`+identity+`"`).PageURL)
		choose(voter, "0")
		voter.Expect(".callout", "Your vote is counted")
		reader.Visit(voter.URL())
		expectNot(t, reader, "Your vote is counted")
	}

	// A client that keeps no cookies.
	p := create(t, s.Client(), `"allow_change": true`)
	voted := s.Client().Post(t, "/"+p.ID, "nonce=one&option=0").Expect(t, http.StatusSeeOther).Header.Get("Location")
	if page := s.Client().With("Referer", s.URL+"/").Get(t, voted).Body; !strings.Contains(page, "Your vote is counted") || strings.Contains(page, "Change your vote") {
		t.Errorf("a voter without cookies is not told, or is offered a second vote as a change:\n%s", page)
	}
	reader.Visit(s.URL + voted)
	expectNot(t, reader, "Your vote is counted")
}

func refusalsAreClear(t *testing.T, b *browser.Browser, s *stack.Stack) {
	tab := b.Open(t, browser.Profile{NoScript: true})
	for name, spoil := range map[string]func(ballotBox){
		"closed":  func(p ballotBox) { p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK) },
		"taken":   func(p ballotBox) { p.vote(t, s.Client(), "2").Expect(t, http.StatusOK) },
		"deleted": func(p ballotBox) { p.remove(t) },
	} {
		p := create(t, s.Client(), `"one_vote_per": "ip"`)
		tab.Visit(p.PageURL)
		spoil(p)
		if status := choose(tab, "0"); status < http.StatusBadRequest || tab.Count("input:checked") > 0 {
			t.Errorf("%s: the answer is %d, or shows a ballot", name, status)
		}
		tab.Expect("main", "This vote was not counted")
		expectNot(t, tab, "Your vote is counted", "You have voted", "typing mistake")
	}

	p := create(t, s.Client(), `"one_vote_per": "invite"`)
	tab.Visit(p.PageURL + "?invite=wpi0_mistyped")
	choose(tab, "0")
	tab.Expect("[role=alert]", "This vote was not counted")
	expectNot(t, tab, "token")
}

func passesAreNarrow(t *testing.T, s *stack.Stack) {
	c := s.Client()
	p, other := create(t, c, `"one_vote_per": "invite"`), create(t, c, `"one_vote_per": "invite"`)
	voter := withCookies(lastEdge(s), c.Post(t, "/"+p.ID, "nonce=n&option=0&invite="+p.invites(t, 1)[0].Token).Expect(t, http.StatusSeeOther))
	voter.Post(t, "/"+p.ID, "option=1").Expect(t, http.StatusConflict)
	voter.Post(t, "/"+other.ID, "option=1").Expect(t, http.StatusForbidden)
	voter.Post(t, "/"+p.ID, "option=2&invite="+p.invites(t, 1)[0].Token).Expect(t, http.StatusSeeOther)

	// A repeat succeeds whatever its invite is, which must not make that invite good.
	repeater := withCookies(c, c.Post(t, "/"+p.ID, "nonce=n&option=0&invite=none").Expect(t, http.StatusSeeOther))
	repeater.Post(t, "/"+p.ID, "option=1").Expect(t, http.StatusForbidden)
	p.expectVotes(t, 1, 0, 1)
}
