package polls

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// embed frames 127.0.0.1 in localhost, another site, in a browser that blocks the frames' cookies.
func embed(t *testing.T, b *browser.Browser, urls ...string) (tab *browser.Tab, frames []*browser.Tab) {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html>")
		for _, url := range urls {
			_, _ = fmt.Fprintf(w, `<iframe src="%s" width="300" height="380"></iframe>`, url)
		}
	}))
	t.Cleanup(site.Close)
	tab = b.Open(t, browser.Profile{})
	tab.Visit(strings.Replace(site.URL, "127.0.0.1", "localhost", 1))
	for _, url := range urls {
		frames = append(frames, tab.Frame(url))
	}
	return tab, frames
}

// press clicks by script, which is all that reaches into a frame.
func press(frame *browser.Tab, selector string) {
	frame.Until(fmt.Sprintf(`document.readyState === "complete" && document.querySelector(%q) !== null`, selector))
	browser.Eval[bool](frame, fmt.Sprintf("(document.querySelector(%q).click(), true)", selector))
}

func voteInFrame(frame *browser.Tab, option int) {
	press(frame, fmt.Sprintf(`[name=option][value="%d"]`, option))
	press(frame, "#vote")
	frame.Expect("[role=status]", "Your vote is counted")
}

func framesWork(t *testing.T, b *browser.Browser, s *stack.Stack) {
	p := create(t, s.Client(), `"show_results": "after_vote", "max_choices": 1`)
	tab, frames := embed(t, b, p.PageURL+"/embed")
	// The focus reaches the frame's process some time after the key, and a key that is sent meanwhile goes to the page.
	tab.Do(chromedp.KeyEvent("\t"))
	frames[0].Until(`document.hasFocus() && document.activeElement.name === "option"`)
	tab.Do(chromedp.KeyEvent(" "))
	frames[0].Until(`document.activeElement.checked`)
	tab.Do(chromedp.KeyEvent("\r"))
	frames[0].Expect(".tally-basis", "1 voter")
	p.expectVotes(t, 1, 0, 0)
	p.vote(t, s.Client(), "1").Expect(t, http.StatusOK)
	frames[0].Expect(".tally-basis", "2 voters")
}

func framesChangeVotes(t *testing.T, b *browser.Browser, s *stack.Stack) {
	for _, identity := range []string{"browser", "invite"} {
		p := create(t, s.Client(), `"allow_change": true, "max_choices": 1, "one_vote_per": "`+identity+`"`)
		url := p.PageURL + "/embed"
		if identity == "invite" {
			url += "?invite=" + p.invites(t, 1)[0].Token
		}
		_, frames := embed(t, b, url)
		frame := frames[0]
		voteInFrame(frame, 0)
		for _, option := range []int{1, 0} {
			frame.Expect("#to-ballot", "Change your vote")
			press(frame, "#to-ballot")
			voteInFrame(frame, option)
		}
		p.expectVotes(t, 1, 0, 0)
		if strings.Contains(frame.URL(), "invite") {
			t.Errorf("the frame is at %s", frame.URL())
		}

		reader := b.Open(t, browser.Profile{})
		reader.Visit(frame.URL())
		expectNot(t, reader, "Your vote is counted", "Change your vote")
	}
}

func sevenFramesVote(t *testing.T, b *browser.Browser, s *stack.Stack) {
	var polls []ballotBox
	var urls []string
	for range 7 {
		p := create(t, s.Client(), "")
		polls, urls = append(polls, p), append(urls, p.PageURL+"/embed")
	}
	_, frames := embed(t, b, urls...)
	for _, frame := range frames {
		voteInFrame(frame, 2)
	}
	for _, p := range polls {
		p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
		p.expectVotes(t, 1, 0, 1)
	}
	for _, frame := range frames {
		frame.Expect(".tally-basis", "2 voters")
	}
}
