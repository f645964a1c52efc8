package polls

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func expectShown(tab *browser.Tab, selector string, shown bool) {
	tab.Until(fmt.Sprintf("(document.querySelector(%q) !== null) === %t", selector, shown))
}

func pagesFollow(t *testing.T, b *browser.Browser, s *stack.Stack, admin stack.Client) {
	p := create(t, s.Client(), "")
	open := func(path string) *browser.Tab {
		tab := b.Open(t, browser.Profile{TimeZone: "Asia/Tokyo"})
		tab.Visit(p.PageURL + path)
		return tab
	}
	form, results, projector := open(""), open("/results"), open("/present")
	_, frames := embed(t, b, p.PageURL+"/embed?results=1")
	charts := []*browser.Tab{results, projector, frames[0]}
	expectOpen := func(open bool) {
		expectShown(form, "#vote", open)
		expectShown(results, "#to-ballot", open)
		expectShown(frames[0], "#to-ballot", open)
		projector.Until(fmt.Sprintf(`document.body.innerText.includes("Scan to vote") === %t`, open))
	}
	expectEverywhere := func(text string, tabs ...*browser.Tab) {
		for _, tab := range tabs {
			tab.Expect("main", text)
			expectNot(t, tab, "Reconnecting", "typing mistake")
		}
	}
	form.Click(`[name=option][value="1"]`)

	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	expectOpen(false)
	p.owner.Post(t, p.api+"/reopen", "").Expect(t, http.StatusOK)
	expectOpen(true)
	expectEverywhere("was reopened", charts...)
	expectNot(t, results, "UTC")
	if form.Count("input:checked:enabled") != 1 {
		t.Error("the ballot lost what was ticked")
	}

	p.edit(t, `"show_results": "owner", "options": ["C", "D"]`).Expect(t, http.StatusOK)
	expectEverywhere("The results are hidden", charts...)
	expectShown(results, "#csv", false)
	form.Until(`document.querySelectorAll(".choice").length === 2 && !document.querySelector("#to-results, input:checked")`)

	for _, step := range []struct{ blocked, text string }{{"true", "An administrator has disabled"}, {"false", "Best language?"}} {
		admin.Do(t, http.MethodPatch, "/api/v1/admin/polls/"+p.ID, `{"blocked": `+step.blocked+`}`).Expect(t, http.StatusNoContent)
		expectEverywhere(step.text, append(charts, form)...)
		expectOpen(step.blocked == "false")
	}

	p.edit(t, `"show_results": "always"`).Expect(t, http.StatusOK)
	expectEverywhere("No votes yet", charts...)
	p.remove(t)
	expectEverywhere("was deleted", append(charts, form)...)
	expectOpen(false)
	_, frames = embed(t, b, p.PageURL+"/embed")
	expectEverywhere("was deleted", frames[0])
}

func projectorFits(t *testing.T, b *browser.Browser, s *stack.Stack) {
	scripted, plain := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{NoScript: true})
	for _, c := range []struct {
		kind           string
		options, words int
		tab            *browser.Tab
	}{
		{"ranked", 5, 1, plain}, {"ranked", 10, 1, plain}, {"ranked", 5, 1, scripted}, {"ranked", 32, 15, scripted}, {"choice", 100, 15, scripted},
	} {
		options := make([]string, c.options)
		for i := range options {
			options[i] = fmt.Sprint(strings.Repeat("Pizza ", c.words), i)
		}
		list, err := json.Marshal(options)
		stack.Must(t, err)
		p := create(t, s.Client(), fmt.Sprintf(`"title": %q, "kind": %q, "options": %s`, strings.Repeat("Which lunch? ", c.words), c.kind, list))
		p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
		c.tab.Do(chromedp.EmulateViewport(1280, 720))
		c.tab.Visit(p.PageURL + "/present")
		if c.tab == scripted { // a tie makes the winners longer
			p.vote(t, s.Client(), "1").Expect(t, http.StatusOK)
			c.tab.Expect(".tally-basis", "2 voters")
		}
		if size := browser.Eval[[2]int](c.tab, "(e => [e.scrollWidth, e.scrollHeight])(document.documentElement)"); size != [2]int{1280, 720} {
			t.Errorf("a %s poll of %d options with %d words each needs %v pixels", c.kind, c.options, c.words, size)
		}
	}
}

func clicksDoNotRank(t *testing.T, b *browser.Browser, s *stack.Stack) {
	tab := b.Open(t, browser.Profile{})
	tab.Visit(create(t, s.Client(), `"kind": "ranked"`).PageURL)
	at := browser.Eval[[2]float64](tab, `(box => [box.x + 5, box.y + 5])(document.querySelector("#option-1").getBoundingClientRect())`)
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mousePressed", X: at[0], Y: at[1], Button: "left", Buttons: 1, ClickCount: 1},
		{Type: "mouseMoved", X: at[0] + 2, Y: at[1] + 1, Button: "left", Buttons: 1},
		{Type: "mouseReleased", X: at[0] + 2, Y: at[1] + 1, Button: "left", ClickCount: 1},
	} {
		tab.Do(browser.Command(input.DispatchMouseEvent, event))
	}
	if tab.Count(".unranked") != 3 {
		t.Error("a click with an unsteady hand ranked an option")
	}
}
