package polls

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/poll"
)

// kindPages is an owner, a voter's phone and a projector, which go through each kind of poll.
type kindPages struct {
	*testing.T
	s                       *stack.Stack
	owner, phone, projector *browser.Tab
}

// kindsHavePages runs in one set-up, since the pages are the same in both.
func kindsHavePages(t *testing.T, b *browser.Browser, s *stack.Stack) {
	k := kindPages{t, s, b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})}
	k.rate()
	k.sendWords()
	k.askAndUpvote(b.Open(t, browser.Profile{NoScript: true}))
	k.play()
}

// create fills in the form for a new poll, and opens the poll on the phone and the projector. fields are names and values.
func (k kindPages) create(kind string, fields ...string) ballotBox {
	k.owner.Visit(k.s.URL + "/create")
	if first := k.owner.Value("#kind"); first != "single" {
		k.Errorf("the form starts as %s", first)
	}
	k.owner.Fill("#title", "What do you say?")
	k.owner.Fill("#kind", kind)
	for i := 0; i < len(fields); i += 2 {
		k.owner.Fill(fields[i], fields[i+1])
	}
	switch kind {
	case "questions":
		k.owner.Click("#moderated")
	case "quiz":
		k.owner.Audit("poll-new-quiz")
	}
	k.owner.Follow("#new-poll .primary")
	p := ballotBox{PageURL: k.owner.Value("#sharing input"), stranger: k.s.Client()}
	_, token, _ := strings.Cut(k.owner.Value("#private input"), "?token=")
	p.api, p.owner = "/api/v1/polls"+strings.TrimPrefix(p.PageURL, k.s.URL), p.stranger.As(token)
	k.phone.Visit(p.PageURL)
	k.projector.Visit(p.PageURL + "/present")
	return p
}

// expectProjected waits until the projector shows the text as text, and fits.
func (k kindPages) expectProjected(name, selector, text string) {
	k.projector.Expect(selector, text)
	k.projector.Until(`document.documentElement.scrollHeight <= innerHeight && !document.querySelector("main img")`)
	k.projector.Audit(name)
}

func (k kindPages) rate() {
	p := k.create("rating", "#scale", "10")
	p.send(k.T, `{"value": 4}`).Expect(k, http.StatusOK)
	k.phone.Click(".scale .choice:nth-child(9)")
	k.phone.Follow("#vote")
	k.phone.Expect(".average", "6.5")
	k.expectProjected("rating-projector", ".average", "2.5")
}

func (k kindPages) sendWords() {
	p := k.create("words")
	for i, word := range hostileTexts(poll.MaxWord) {
		p.send(k.T, fmt.Sprintf(`{"words": [%s, "fast", "word %d"]}`, quoted(k.T, word), i%2)).Expect(k, http.StatusOK)
	}
	k.phone.Fill(".word", strings.Repeat("a", poll.MaxWord+1))
	k.phone.Follow("#vote")
	k.phone.Expect(".callout", "at most 40 characters")
	k.phone.Fill(".word", "rude")
	k.phone.Follow("#vote")
	k.projector.Expect(".cloud", "rude")
	k.owner.Follow("#moderate")
	k.owner.Follow(`[value="word rude"]`)
	k.projector.Until(`!document.querySelector(".cloud").textContent.includes("rude")`)
	k.expectProjected("words-projector", ".cloud", "<img src=x")
}

func (k kindPages) askAndUpvote(plain *browser.Tab) {
	p := k.create("questions")
	k.owner.Follow("#moderate")
	k.phone.Fill("textarea", "Will there be cake?")
	k.phone.Follow("#vote")
	k.phone.Expect(".callout", "Your question is sent")
	k.owner.Expect("#submissions", "cake")
	k.owner.Follow(`[value^="approve"]`)
	k.phone.Expect(".entries", "cake")
	k.phone.Fill("textarea", "Half typed")
	k.phone.Click(".upvote")
	k.phone.Expect(`.upvote[aria-pressed="true"]`, "1")
	plain.Visit(p.PageURL)
	plain.Follow(".upvote")
	plain.Follow(".upvote")
	plain.Expect(".callout", "already upvoted")
	k.phone.Expect(".upvote", "2")
	if typed := k.phone.Value("textarea"); typed != "Half typed" {
		k.Errorf("the upvotes left %q of the question", typed)
	}
	for _, text := range hostileTexts(poll.MaxEntry) {
		p.owner.Do(k, http.MethodPatch, p.api+"/entries/"+p.ask(k.T, p.stranger, text).ID, `{"approved": true}`).Expect(k, http.StatusOK)
	}
	p.ask(k.T, p.stranger, "And tea?")
	k.owner.Follow(`[value^="answer"]`)
	k.owner.Audit("questions-moderation")
	k.phone.Expect(".answered", "cake")
	k.phone.Audit("questions-ballot")
	k.expectProjected("questions-projector", ".entries", "<img src=x")
}

// countsDown holds once a quiz of ten minutes has begun to count, and has most of its time left.
const countsDown = `/^[5-9]:/.test(document.querySelector("[data-ends]")?.textContent)`

// setClockAhead makes the clock of the tab's later pages an hour fast.
func setClockAhead(tab *browser.Tab) {
	tab.Do(browser.Command(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const now = Date.now; Date.now = () => now() + 3600000; }`,
	}))
}

func (k kindPages) play() {
	setClockAhead(k.phone)
	p := k.create("quiz", ".option-row:first-child input", "Venus", ".option-row:last-child input", "Mercury", "#correct", "2", "#time_limit", "600")
	k.phone.Expect(".callout", "not open yet")
	k.phone.Fill("[name=nickname]", "Otter")
	k.owner.Follow("#start button")
	k.phone.Expect("#vote", "Vote")
	k.phone.Click(".choice + .choice")
	k.phone.Until(countsDown)
	k.phone.Audit("quiz-ballot")
	k.phone.Follow("#vote")
	for _, nickname := range hostileTexts(poll.MaxNickname) {
		p.send(k.T, `{"option_indices": [0], "nickname": `+quoted(k.T, nickname)+`}`).Expect(k, http.StatusOK)
	}
	p.owner.Post(k, p.api+"/close", "").Expect(k, http.StatusOK)
	k.phone.Expect(".own-score", "Your place: 1")
	k.phone.Expect(".right-answer", "Mercury")
	k.expectProjected("quiz-projector", ".leaderboard", "Otter")
}
