package polls

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

const lunch = `"title": "Where shall we go for lunch on Friday?", "options": ["The noodle bar", "Pizza by the river, if the terrace is open", "Tacos", "<b>Salad</b>"]`

func TestPages(t *testing.T) {
	b := browser.Start(t)
	stack.Each(t, stack.Options{Flags: []string{"--no-rate-limits"}, ControlFlags: []string{"--poll-max-options=100"}}, func(t *testing.T, s *stack.Stack) {
		admin := s.Admin(t)
		// The pages are the same in both set-ups, so one audit serves.
		audit := func(tab *browser.Tab, name string) {
			if s.Setup == stack.Standalone {
				tab.Audit(name)
			}
		}
		t.Run("a vote in one browser moves the chart in another", func(t *testing.T) { chartsMove(t, b, s, audit) })
		t.Run("options are ranked by keyboard and by drag", func(t *testing.T) { rankingWorks(t, b, s, audit) })
		t.Run("a projector reveals the results at the close", func(t *testing.T) { projectorReveals(t, b, s, audit) })
		t.Run("pages follow the language", func(t *testing.T) { pagesFollowAcceptLanguage(t, s, admin) })
		t.Run("scripts and streams follow the language", func(t *testing.T) { scriptsSpeakThePagesLanguage(t, b, s, audit) })
		t.Run("a poll is reset and duplicated", func(t *testing.T) { pollsRunAgain(t, b, s, audit) })
		t.Run("a reset loses no vote", func(t *testing.T) { resetsLoseNoVote(t, s) })
		t.Run("a poll takes a custom domain", func(t *testing.T) { pollsTakeACustomDomain(t, s, admin) })
		t.Run("voting works without JavaScript", func(t *testing.T) { worksWithoutScripts(t, b, s) })
		if s.Setup == stack.Standalone {
			t.Run("each kind is made, answered, moderated and projected", func(t *testing.T) { kindsHavePages(t, b, s) })
		}
		for _, page := range []struct {
			name  string
			check func(*testing.T, *browser.Browser, *stack.Stack)
		}{
			{"a vote in another site's frame counts", framesWork},
			{"a frame without cookies changes its vote", framesChangeVotes},
			{"seven frames on a page all vote and follow", sevenFramesVote},
			{"a used invitation or a shared address shows no ballot", ballotsStayPrivate},
			{"only a voter is told that their vote is counted", onlyVotersAreTold},
			{"a refused vote says that it was not counted", refusalsAreClear},
			{"every open page follows every change of state", func(t *testing.T, b *browser.Browser, s *stack.Stack) { pagesFollow(t, b, s, admin) }},
			{"the projector always fits", projectorFits},
			{"a click is not a drag", clicksDoNotRank},
			{"a double tap makes one poll", doubleTapsMakeOnePoll},
			{"a reload makes no more invitations", reloadsInviteNobody},
			{"an edit in a second tab undoes nothing", editsAreMerged},
			{"the owner reopens a poll with a button", buttonReopens},
			{"a viewer is offered no form", viewersGetNoForm},
		} {
			t.Run(page.name, func(t *testing.T) { page.check(t, b, s) })
		}
	})
}

func chartsMove(t *testing.T, b *browser.Browser, s *stack.Stack, audit func(*browser.Tab, string)) {
	p := create(t, s.Client(), lunch)
	watcher, voter := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})
	watcher.Visit(p.PageURL + "/results")
	watcher.Expect(".tally-basis", "No votes yet")
	voter.Visit(p.PageURL)
	voter.Click(`.choice:nth-of-type(2)`)
	voter.Click(`.choice:nth-of-type(4)`)
	audit(voter, "poll-ballot")
	voter.Follow("#vote")
	voter.Expect(".callout", "Your vote is counted")
	watcher.Until(`document.querySelectorAll(".bar rect")[1].getAttribute("width") === "100%"`)
	watcher.Expect(".legend", "<b>Salad</b>")
	p.vote(t, s.Client(), "0, 1")
	watcher.Expect(".tally-basis", "2 voters")
	audit(voter, "poll-results")

	voter.Visit(p.PageURL)
	voter.Expect(".callout", "You have voted")
	if voter.Count("#vote") != 0 || voter.Count("input:checked") != 2 {
		t.Error("the ballot does not show the vote that was cast")
	}
}

func rankingWorks(t *testing.T, b *browser.Browser, s *stack.Stack, audit func(*browser.Tab, string)) {
	p := create(t, s.Client(), lunch+`, "kind": "ranked", "allow_change": true`)
	tab := b.Open(t, browser.Profile{})
	tab.Visit(p.PageURL)
	for _, press := range []string{"#option-0 ~ * [data-move=in]", "#option-2 ~ * [data-move=in]", "#option-2 ~ * [data-move=up]"} {
		browser.Eval[bool](tab, fmt.Sprintf(`(document.querySelector(%q).focus(), true)`, press))
		tab.Do(chromedp.KeyEvent("\r"))
	}
	tab.Expect("#announcer", "Tacos is in place 1")

	// The last option is dragged to between the two that are ranked.
	at := browser.Eval[[]float64](tab, `["#option-3", "#option-0"].map((id) => document.querySelector(id).getBoundingClientRect()).flatMap((box) => [box.x + 5, box.y])`)
	mouse := func(event input.DispatchMouseEventParams) { tab.Do(browser.Command(input.DispatchMouseEvent, event)) }
	mouse(input.DispatchMouseEventParams{Type: "mousePressed", X: at[0], Y: at[1] + 5, Button: "left", Buttons: 1, ClickCount: 1})
	mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: at[2], Y: at[3], Button: "left", Buttons: 1})
	mouse(input.DispatchMouseEventParams{Type: "mouseReleased", X: at[2], Y: at[3], Button: "left", ClickCount: 1})
	tab.Expect("#announcer", "<b>Salad</b> is in place 2")
	audit(tab, "poll-ranking")
	tab.Follow("#vote")
	if got := fmt.Sprint(p.results(t).Ranked.Schulze.Ranking); !strings.HasPrefix(got, "[[Tacos] [<b>Salad</b>] [The noodle bar] [Pizza") {
		t.Errorf("the one ballot gives the ranking %s", got)
	}
	for _, order := range []string{"0, 2", "0", "0", "1, 2", "1, 2", "2", "2, 1"} {
		p.vote(t, s.Client(), order)
	}
	tab.Expect(".tally-basis", "8 voters")
	tab.Expect(".rounds", "Round 3")
	expectNot(t, tab, "{", "}")
	audit(tab, "poll-rounds")
}

func projectorReveals(t *testing.T, b *browser.Browser, s *stack.Stack, audit func(*browser.Tab, string)) {
	p := create(t, s.Client(), lunch+`, "show_results": "after_close", "max_choices": 1,
		"options": ["Noodles", "Pizza by the river, if the terrace is open", "Tacos", "Salad", "Curry", "Sushi", "Soup", "Falafel", "Burgers", "Dumplings"]`)
	for _, option := range []string{"0", "1", "1", "2", "1"} {
		p.vote(t, s.Client(), option)
	}
	tab := b.Open(t, browser.Profile{})
	tab.Visit(p.PageURL + "/embed")
	audit(tab, "poll-embed")
	tab.Visit(p.PageURL + "/present")
	tab.Expect(".empty", "shown when it closes")
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	tab.Expect(".tally-basis", "5 voters")
	if browser.Eval[bool](tab, "document.documentElement.scrollHeight > innerHeight") {
		t.Error("ten options do not fit the screen")
	}
	audit(tab, "poll-present")
}

func worksWithoutScripts(t *testing.T, b *browser.Browser, s *stack.Stack) {
	p := create(t, s.Client(), `"kind": "ranked", "one_vote_per": "invite", "show_results": "after_vote"`)
	tab := b.Open(t, browser.Profile{NoScript: true})
	tab.Visit(p.invites(t, 1)[0].URL)
	tab.Fill("[name=place-2]", "1")
	tab.Fill("[name=place-0]", "1")
	tab.Follow("#vote")
	tab.Expect(".callout", "Two options have place 1")
	tab.Fill("[name=place-0]", "3")
	tab.Follow("#vote")
	tab.Expect(".winners", "Zig")
	tab.Follow("#refresh")
	tab.Expect(".tally-basis", "1 voter")
}
