package polls

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// lectureRuns has a stranger make a room and present it, from the projector's keyboard and from the remote.
// One phone joins on the home page, one on the other edge, and one late and without JavaScript.
func lectureRuns(t *testing.T, b *browser.Browser, s *stack.Stack) {
	audit := func(tab *browser.Tab, name string) {
		if s.Setup == stack.Standalone { // the pages are the same in both set-ups
			tab.Audit(name)
		}
	}
	presenter := b.Open(t, browser.Profile{})
	presenter.Visit(s.URL)
	presenter.Follow("#create-room")
	presenter.Fill("#title", "Algorithms, week 3")
	presenter.Follow("#new-room .primary")
	code, own := presenter.Text("#code"), presenter.URL()
	_, token, _ := strings.Cut(presenter.Value("#private input"), "token=")
	r := hall{ID: strings.ReplaceAll(code, " ", ""), owner: s.Client().As(token)}
	r.api = "/api/v1/rooms/" + r.ID

	projector := presenter.OpenAnother()
	projector.Visit(presenter.Href("#projector"))
	press := func(key string) { projector.Do(chromedp.KeyEvent(key)) }
	near, far := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})
	setClockAhead(far)
	near.Visit(s.URL)
	near.Fill("#code", "1234")
	near.Follow("#join button")
	near.Expect(".error", "eight digits")
	audit(near, "room-join")
	near.Fill("#code", code)
	near.Follow("#join button")
	far.Visit(lastEdge(s).Base + "/" + r.ID)
	far.Expect("h1", "You are in")
	projector.Expect("#present", "Here: 2")

	// The first question comes from the form, while the audience waits.
	presenter.Follow("#add-question")
	presenter.Fill("#title", "Where shall we go for lunch?")
	presenter.Fill("#options", "Noodles\nPizza\nTacos")
	presenter.Follow("#new-poll .primary")
	for _, question := range []string{
		quizQuestion, `{"title": "Three and three?", "options": ["Five", "Six"], "correct": [1], "max_choices": 1, "time_limit": 600}`,
		`{"title": "Put them in order", "options": ["Tea", "Coffee"], "kind": "ranked"}`, askQuestion, `{"title": "Today in a word", "kind": "words"}`,
	} {
		r.owner.Post(t, r.api+"/questions", question).Expect(t, http.StatusCreated)
	}
	presenter.Reload()
	presenter.Follow(`[aria-label="Move question 6 up"]`)
	audit(presenter, "room")

	choose := func(phone *browser.Tab, title string, option int) {
		t.Helper()
		phone.Expect("[data-open] h1", title)
		phone.Click(fmt.Sprintf(`[name=option][value="%d"]`, option))
		phone.Click("#vote")
		phone.Expect(".answered .ballot", "Your vote is counted")
	}
	far.Expect("[data-open] h1", "lunch")
	audit(far, "room-phone")
	choose(near, "lunch", 1)
	choose(far, "lunch", 1)
	plain := b.Open(t, browser.Profile{NoScript: true})
	plain.Visit(lastEdge(s).Base + "/" + strings.ReplaceAll(code, " ", "-"))
	choose(plain, "lunch", 2)
	projector.Expect("#answered", "Answered: 3")
	if shown := near.Count(".bars") + projector.Count(".bars"); shown != 0 {
		t.Error("the results are shown before the presenter shows them")
	}
	audit(projector, "room-projector")
	press(".") // a clicker's button
	for _, screen := range []*browser.Tab{projector, near, far} {
		screen.Expect("[data-question]:not([data-open]) .bar:nth-child(2)", "67%")
	}

	press(kb.PageDown)
	for phone, nickname := range map[*browser.Tab]string{near: "Owl", far: "Rude name"} {
		phone.Fill("[name=nickname]", nickname)
		choose(phone, "Two and two?", 1)
	}
	plain.Reload()
	plain.Click(`[name=option][value="0"]`)
	press(kb.ArrowRight)
	choose(near, "Three and three?", 1)
	far.Until(countsDown)
	projector.Until(countsDown)
	if status := plain.Follow("#vote"); status != http.StatusConflict {
		t.Errorf("a vote on the question before answers %d", status)
	}
	plain.Expect("#problem", "was not counted")
	choose(far, "Three and three?", 0)
	far.Reload()
	far.Expect(".answered .ballot", "Your vote is counted")

	presenter.Follow("#remote")
	presenter.Click("#results")
	near.Expect(".tally-basis", "2 voters")
	if near.Count(".right-answer")+projector.Count(".right-answer") != 0 {
		t.Error("the right answer is shown while the quiz runs")
	}
	presenter.Expect("#counts", "2 here · 2 answered")
	audit(presenter, "room-remote")
	presenter.Click("#voting")
	projector.Expect(".leaderboard tbody tr:first-child", "Owl")
	far.Expect(".right-answer", "Six")
	far.Expect("#score", "Your points: 1,000. Your place: 2.")
	audit(projector, "room-leaderboard")
	audit(far, "room-phone-score")
	r.Questions = stack.Decode[hall](t, r.owner.Get(t, r.api)).Questions
	r.owner.Do(t, http.MethodDelete, "/api/v1/polls/"+r.Questions[1].ID+"/nicknames?text=Rude+name", "").Expect(t, http.StatusNoContent)
	for _, screen := range []*browser.Tab{projector, near, far} {
		screen.Expect(".leaderboard tbody tr:last-child", "Anonymous")
	}

	if farEdge := s.Edges[len(s.Edges)-1]; farEdge != s.Control { // its phone is cut off while the presenter moves on
		stack.Must(t, farEdge.Kill())
		far.Expect(".lost .offline", "Reconnecting")
		presenter.Click("#next")
		projector.Expect("h1", "Put them in order")
		stack.Must(t, farEdge.Start(t.Context()))
	} else {
		presenter.Click("#next")
	}
	far.Click("#option-1 ~ * [data-move=in]")
	far.Click("#vote")
	projector.Expect("#answered", "Answered: 1")
	press(" ")
	near.Fill("[name=word]", "Sunny")
	near.Click("#vote")
	near.Expect(".answered .ballot", "Your vote is counted")
	press("r")
	projector.Expect(".cloud", "Sunny")
	far.Expect(".always-open", "Ask me anything")

	// Both phones go to the questions. The idle one comes along with the presenter, and the one that types is told.
	near.Follow(".always-open")
	near.Fill("[name=text]", "Half typed")
	far.Follow(".always-open")
	press(kb.ArrowLeft)
	near.Expect("#moved-on:not([hidden])", "The presenter has a new question")
	audit(near, "room-moved-on")
	if typed := near.Value("[name=text]"); typed != "Half typed" {
		t.Errorf("the presenter's move left %q of the question", typed)
	}
	far.Expect("#room h1", "Put them in order")
	near.Follow("#moved-on a")
	near.Expect("#room h1", "Put them in order")
	near.Follow(".always-open")
	near.Until(`document.querySelector("[name=text]").value === "Half typed"`)
	near.Fill("[name=text]", "")

	presenter.Click("#show-" + r.Questions[5].ID)
	near.Expect("#room h1", "Ask me anything")
	near.Fill("[name=text]", "Is this on the exam?")
	near.Click("#vote")
	far.Click(".upvote")
	projector.Expect(".entries .upvotes", "1")
	press(kb.ArrowLeft)
	near.Expect(".answered h1", "Today in a word")

	presenter.Visit(own)
	presenter.Click(`[popovertarget$="/reset"]`)
	presenter.Follow(`form[action$="/reset"] .danger`)
	choose(near, "lunch", 0)
	var lunch []string
	for _, row := range r.export(t) {
		if row[1] == "1" {
			lunch = append(lunch, row[0]+" "+row[6]+" "+row[7])
		}
	}
	if want := []string{"1 Noodles 0", "1 Pizza 2", "1 Tacos 1", "2 Noodles 1", "2 Pizza 0", "2 Tacos 0"}; !slices.Equal(lunch, want) {
		t.Errorf("the export has %q for the first question, want %q", lunch, want)
	}
}

// memberPresents has an account's room, whose pages are in the dashboard and whose projector takes the login.
func memberPresents(t *testing.T, b *browser.Browser, s *stack.Stack, member stack.Client) {
	r := openRoom(t, member, `"title": "Team meeting",`, choiceQuestion, strings.Replace(askQuestion, "{", `{"moderated": true, `, 1))
	tab := b.Open(t, browser.Profile{})
	tab.Visit(s.URL + "/app/login")
	tab.Fill("#email", "admin@example.com")
	tab.Fill("#password", stack.Password)
	tab.Follow("form .primary")
	tab.Follow(`nav a[href$="/rooms"]`)
	tab.Audit("rooms")
	tab.Follow("#rooms .name")
	own := tab.URL()
	tab.Follow("#projector")
	tab.Click(`[name=step][value="1"]`)
	tab.Expect("h1", "Ask me anything")
	tab.Visit(own + "/remote")
	s.Client().Post(t, r.Questions[1].api+"/entries", `{"text": "When does it ship?"}`).Expect(t, http.StatusCreated)
	tab.Expect(".unapproved", "1 question waits")
	tab.Follow("#moderate")
	tab.Follow("a.back")
	tab.Follow(`[href$="/questions/new?remote"]`)
	tab.Audit("room-question")
	tab.Visit(own)
	tab.Follow("#questions .name")
	tab.Follow("a.back")
	tab.Follow("#duplicate")
	tab.Expect(".callout", "This is the copy")
}

func hostileTextFits(t *testing.T, b *browser.Browser, s *stack.Stack) {
	quoted := func(text string) string { encoded, _ := json.Marshal(text); return string(encoded) }
	const markup, formula = `<img src=x onerror=a()>`, `=1+2`
	texts := func(length int) []string {
		return []string{markup, formula, "\u202eabc \u05d0\u05d1", "Z" + strings.Repeat("\u0301\u0316", 20), strings.Repeat("😀", length), strings.Repeat("W", length)}
	}
	var options []string
	for _, text := range texts(100) {
		options = append(options, quoted(text))
	}
	title := `"title": ` + quoted("=\u202e"+strings.Repeat("﷽", 40)+strings.Repeat("😀", 150)) + ","
	r := openRoom(t, s.Client(), title, `{`+title+`"options": [`+strings.Join(options, ",")+`], "correct": [0]}`, `{`+title+`"kind": "words"}`, `{`+title+`"kind": "questions"}`)
	projector, phone := b.Open(t, browser.Profile{}), b.Open(t, browser.Profile{})
	projector.Visit(r.JoinURL + "/present")
	phone.Visit(r.JoinURL)
	phone.Show(browser.Phone, browser.Light)
	fits := func(name, selector string) {
		t.Helper()
		projector.Expect(selector, markup)
		phone.Expect("#stage", markup)
		const check = `[
			document.documentElement.scrollWidth > innerWidth && "the page scrolls sideways",
			document.querySelector("#stage img") && "markup became an element",
			...document.querySelector(".hall") ? [
				document.documentElement.scrollHeight > innerHeight && "the page scrolls",
				stage.scrollHeight > stage.clientHeight && "the stage is cut off",
				code.scrollWidth > code.clientWidth && "the code is cut off",
				(box => document.elementFromPoint(box.x + box.width / 2, box.bottom - 2)?.id !== "code")(code.getBoundingClientRect()) && "the code is hidden",
			] : [],
		].filter(Boolean)`
		for _, problem := range slices.Concat(browser.Eval[[]string](projector, check), browser.Eval[[]string](phone, check)) {
			t.Errorf("%s: %s", name, problem)
		}
		projector.Screenshots("room-hostile-" + name)
	}
	send := func(question int, route, format string, length int) {
		for _, text := range texts(length) {
			if sent := s.Client().Post(t, r.Questions[question].api+route, fmt.Sprintf(format, quoted(text))); sent.Status >= http.StatusMultipleChoices {
				t.Fatalf("%q is refused: %s", text, sent.Body)
			}
		}
	}
	projector.Expect(".room-line", "Not open yet")
	r.present(t, `"voting": true`)
	fits("options", ".options")
	send(0, "/vote", `{"option_indices": [0], "nickname": %s}`, 24)
	r.present(t, `"voting": false, "results_shown": true`)
	fits("quiz", ".right-answer")
	r.present(t, `"current": 1, "voting": true`)
	send(1, "/vote", `{"words": [%s]}`, 40)
	projector.Expect(".tally-basis", "6 voters")
	fits("words", ".cloud")
	r.present(t, `"current": 2`)
	send(2, "/entries", `{"text": %s}`, 500)
	projector.Expect(".tally-basis", "6 questions")
	fits("questions", ".entries")

	guarded := 0
	for _, row := range r.export(t) {
		if slices.ContainsFunc(row, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("the export has a formula in %q", row)
		}
		if strings.HasSuffix(row[6], formula) {
			guarded++
		}
	}
	if guarded != 4 {
		t.Errorf("the export has the formula %d times, want it as an option, a nickname, a word and a question", guarded)
	}
}
