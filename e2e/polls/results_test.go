package polls

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/fault"
)

// expectOnEveryRoute asks with HEAD, which the streams answer without staying open.
func (p ballotBox) expectOnEveryRoute(t *testing.T, c stack.Client, status int) {
	t.Helper()
	page := "/" + p.ID
	for _, path := range []string{p.api + "/results", p.api + "/events", page + "/results", page + "/results.csv", page + "/present", page + "/live", page + "/embed?results=1"} {
		stack.Eventually(t, func() error { return c.Do(t, http.MethodHead, path, "").Is(status) })
	}
}

func resultsStayHidden(t *testing.T, s *stack.Stack) {
	c := s.Client()
	for _, identity := range []string{"browser", "none"} {
		p := create(t, c, fmt.Sprintf(`"show_results": "after_vote", "one_vote_per": %q`, identity))
		voted := p.vote(t, c, "0").Expect(t, http.StatusOK)
		p.expectOnEveryRoute(t, c, http.StatusForbidden)
		p.expectOnEveryRoute(t, withCookies(lastEdge(s), voted), http.StatusOK)
		receipt := "/results?receipt=" + stack.Decode[struct{ Receipt string }](t, voted).Receipt
		c.Get(t, p.api+receipt).Expect(t, http.StatusOK)
		refused(t, c.Get(t, create(t, c, `"show_results": "after_vote"`).api+receipt), fault.ResultsHidden)
	}

	p := create(t, c, `"show_results": "owner"`)
	p.expectOnEveryRoute(t, p.owner, http.StatusOK)

	p = create(t, c, `"show_results": "after_close"`)
	p.expectOnEveryRoute(t, withCookies(c, p.vote(t, c, "0")), http.StatusForbidden)
	if page := c.Get(t, "/"+p.ID+"/results?voted=1").Body; strings.Contains(page, "bar-value") {
		t.Error("the page after a vote shows hidden results")
	}
	p.owner.Get(t, p.api+"/results").Expect(t, http.StatusOK)
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	p.expectOnEveryRoute(t, c, http.StatusOK)

	member := s.SignUp(t, "owner@example.com")
	p = create(t, member, "")
	watching := p.watch(t, c)
	p.edit(t, `"show_results": "owner"`).Expect(t, http.StatusOK)
	for _, open := watching.next(t); open; {
		_, open = watching.next(t)
	}
	p.expectOnEveryRoute(t, c, http.StatusForbidden)
	p.expectOnEveryRoute(t, s.SignUp(t, "outsider@example.com"), http.StatusForbidden)
	p.expectOnEveryRoute(t, c.With("Cookie", "waypost_session="+member.Token), http.StatusOK)
	watching = p.watch(t, member)
	p.vote(t, c, "0").Expect(t, http.StatusOK)
	watching.until(t, 1)
}

func awaitViewers(t *testing.T, edge *stack.Server, want float64) {
	t.Helper()
	stack.Eventually(t, func() error {
		got, err := edge.Metric(t.Context(), "waypost_live_viewers")
		if err == nil && got != want {
			err = fmt.Errorf("%v viewers, want %v", got, want)
		}
		return err
	})
}

func viewersFollow(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	awaitViewers(t, s.Edges[0], 0)
	viewers := make([]viewer, 40)
	for i := range viewers {
		viewers[i] = p.watch(t, s.Client())
	}
	if h := viewers[0].Header; h.Get("X-Accel-Buffering") != "no" || h.Get("Content-Type") != "text/event-stream" || h.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("the stream has the headers %v", h)
	}
	refused(t, s.Client().Get(t, p.api+"/events"), fault.Unavailable)
	for range 60 {
		p.vote(t, lastEdge(s), "0").Expect(t, http.StatusOK)
	}
	for _, v := range viewers[1:] { // the first reads nothing
		v.until(t, 60)
		stack.Must(t, v.Body.Close())
	}
	awaitViewers(t, s.Edges[0], 1)
	p.owner.Do(t, http.MethodDelete, p.api, "").Expect(t, http.StatusNoContent)
	awaitViewers(t, s.Edges[0], 0)
}

func streamsEndAtShutdown(t *testing.T, s *stack.Stack) {
	watching := create(t, s.Client(), "").watch(t, s.Client())
	watching.until(t, 0)
	stack.Must(t, s.Edges[0].Stop())
	if _, open := watching.next(t); open || strings.Contains(s.Edges[0].Output(), "requests unfinished") {
		t.Error("a stream held up the stop")
	}
}

func textStaysText(t *testing.T, s *stack.Stack) {
	c := s.Client()
	for _, kind := range []string{"choice", "ranked"} {
		p := create(t, c, `"title": "<script>x</script>", "options": ["\"><script>y</script>", "=1+1", "a, \"b\""], "kind": "`+kind+`"`)
		p.vote(t, c, "0, 1").Expect(t, http.StatusOK)
		for _, page := range []string{"", "/embed", "/results", "/present"} {
			if body := c.Get(t, "/"+p.ID+page).Expect(t, http.StatusOK).Body; strings.Contains(body, "<script>") || !strings.Contains(body, "&lt;script&gt;y") {
				t.Errorf("the page %q does not keep the text as text:\n%s", page, body)
			}
		}
		if csv := c.Get(t, "/"+p.ID+"/results.csv").Body; !strings.Contains(csv, "\n'=1+1,") || !strings.Contains(csv, "\n\"a, \"\"b\"\"\",0") {
			t.Errorf("the download is\n%s", csv)
		}
	}
}

func formsAreSafe(t *testing.T, s *stack.Stack) {
	c := s.Client().With("Accept", "text/html")
	p := create(t, s.Client(), `"max_choices": 2`)
	page := c.Get(t, "/"+p.ID).Expect(t, http.StatusOK).Body
	if !strings.Contains(page, `<meta property="og:title" content="Best language?">`) {
		t.Error("the ballot has no Open Graph title")
	}
	form := ""
	for _, hidden := range regexp.MustCompile(`type="hidden" name="(\w+)" value="(\w+)"`).FindAllStringSubmatch(page, -1) {
		form += hidden[1] + "=" + hidden[2] + "&"
	}
	if again := c.Post(t, "/"+p.ID, form+"option=0&option=1&option=2").Expect(t, http.StatusBadRequest).Body; strings.Count(again, " checked") != 3 {
		t.Errorf("the refused form lost what was chosen:\n%s", again)
	}
	c.Post(t, "/"+p.ID, "shape=older&option=0").Expect(t, http.StatusConflict)
	c.With("Sec-Fetch-Site", "cross-site").Post(t, "/"+p.ID, form+"option=0").Expect(t, http.StatusForbidden)
	for range 2 { // a double click, in a browser that keeps no cookies
		c.Post(t, "/"+p.ID, form+"option=0&option=2").Expect(t, http.StatusSeeOther)
	}
	p.expectVotes(t, 1, 0, 1)
	if results := c.Get(t, "/"+p.ID+"/results").Body; strings.Count(results, `<span class="bar-share">100%`) != 2 || !strings.Contains(results, "Shares of voters") {
		t.Errorf("two options chosen by the one voter are not each 100%% of voters:\n%s", results)
	}
}
