package transfer

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"waypost/e2e/stack"
)

type remark struct {
	Line    int    `json:"line"`
	Code    string `json:"error"`
	Message string `json:"message"`
}

type report struct {
	Format      string   `json:"format"`
	Created     int      `json:"created"`
	Unchanged   int      `json:"unchanged"`
	Failed      []remark `json:"failed"`
	FailedCount int      `json:"failed_count"`
	Notes       []remark `json:"notes"`
}

func (r report) String() string {
	text := fmt.Sprintf("%d created, %d unchanged", r.Created, r.Unchanged)
	for _, f := range r.Failed {
		text += fmt.Sprintf(", line %d %s", f.Line, f.Code)
	}
	return text
}

func (r report) expect(t *testing.T, want string) report {
	t.Helper()
	if r.String() != want {
		t.Fatalf("got %s, want %s; %v", r, want, r.Failed)
	}
	return r
}

func send(t *testing.T, c stack.Client, query, file string) report {
	t.Helper()
	return stack.Decode[report](t, c.Post(t, "/api/v1/imports"+query, file).Expect(t, http.StatusOK))
}

func export(t *testing.T, c stack.Client, format string) string {
	t.Helper()
	return c.Get(t, "/api/v1/exports/links?format="+format).Expect(t, http.StatusOK).Body
}

func find(t *testing.T, c stack.Client, key string) stack.Link {
	t.Helper()
	found := stack.Decode[struct{ Items []stack.Link }](t, c.Get(t, "/api/v1/links?key="+key).Expect(t, http.StatusOK)).Items
	if len(found) != 1 {
		t.Fatalf("%d links have the key %s", len(found), key)
	}
	return found[0]
}

func TestImport(t *testing.T) {
	stack.Each(t, stack.Options{Flags: []string{"--rate-limits=false"}}, func(t *testing.T, s *stack.Stack) {
		other := s.SignUp(t, "other@example.com")
		other.Shorten(t, "url=https://example.com/theirs&alias=theirs")
		accounts := 0
		for name, test := range map[string]func(*testing.T, *stack.Stack, stack.Client){
			"a dry run foretells the import, and a second import changes nothing": dryRunForetells,
			"an imported link works at once and keeps its clicks":                 worksAtOnce,
			"two imports of one file at once create each link once":               twoAtOnce,
			"the report is bounded and counts every failure":                      boundedReport,
			"a bad request is refused whole":                                      refusedWhole,
			"keys from other shorteners' files redirect":                          otherLayoutsRedirect,
			"a workbook is read through the API and the command line":             workbookByAPIAndCommand,
			"a note says how a row differs from the link that has its key":        differencesAreNoted,
			"links forward what they did at their source":                         forwardAsAtTheSource,
			"a packed YOURLS dump is read by the command line":                    packedDumpByCommand,
			"a Shlink that stumbles is read whole, and counted once":              shlinkAsDescribed,
			"Shlink's key goes nowhere else":                                      shlinkKeyStaysSecret,
			"another Waypost is read through its Shlink API":                      shlinkAPIOfAnotherWaypost,
		} {
			accounts++
			t.Run(name, func(t *testing.T) { test(t, s, s.SignUp(t, fmt.Sprintf("owner%d@example.com", accounts))) })
		}
	})
}

func dryRunForetells(t *testing.T, s *stack.Stack, owner stack.Client) {
	owner.Shorten(t, "url=https://example.com/same&alias=same")
	owner.Shorten(t, "url=https://example.com/kept&alias=kept")
	owner.Do(t, http.MethodDelete, owner.Shorten(t, "url=https://example.com/old&alias=deleted").API(), "").Expect(t, http.StatusNoContent)
	file := `url,alias,expires_at
example.com/same,same
example.com/other,kept
example.com/theirs,theirs
example.com/mine,THEIRS
example.com/new,deleted
example.com/twice,twice
example.com/twice,twice
example.com/else,twice
example.com/keyless
example.com/keyless
example.com/lately,lately,` + time.Now().AddDate(0, 0, -3).Format(time.DateOnly) + `
example.com/long-ago,long-ago,2001-01-01
example.com/api,api/x
` + s.URL + "/loop,loop\n"
	for i := range 1100 { // so that the last two rows meet their keys in an earlier batch
		file += fmt.Sprintf("example.com/%d\n", i)
	}
	file += "example.com/twice,twice\nexample.com/else,twice\n"
	const failures = ", line 3 alias_taken, line 4 alias_taken, line 5 alias_taken, line 9 alias_taken, " +
		"line 13 gone, line 14 invalid_request, line 15 invalid_url, line 1117 alias_taken"

	before := export(t, owner, "json")
	foretold := send(t, owner, "?dry_run=true", file).expect(t, "1104 created, 4 unchanged"+failures)
	if export(t, owner, "json") != before {
		t.Fatal("the dry run changed the links")
	}
	if diff := cmp.Diff(foretold, send(t, owner, "", file)); diff != "" {
		t.Fatal(diff)
	}
	after := export(t, owner, "json")
	send(t, owner, "", file).expect(t, "0 created, 1108 unchanged"+failures)
	if n := strings.Count(after, `"key"`); n != 1106 || export(t, owner, "json") != after {
		t.Errorf("the first import left %d links, want 1106, which the second must not change", n)
	}
	stack.Must(t, s.Client().Get(t, "/kept").Leads("https://example.com/kept"))
	stack.Must(t, s.Client().Get(t, "/deleted").Leads("https://example.com/new"))
	s.Client().Get(t, "/lately").Expect(t, http.StatusGone)
}

func worksAtOnce(t *testing.T, s *stack.Stack, owner stack.Client) {
	s.Client().Get(t, "/guide/v1.2").Expect(t, http.StatusNotFound)
	r := send(t, owner, "?date_order=dmy", `{"data": [
		{"address": "guide/v1.2", "target": "https://example.com/guide", "domain": "old.example", "visit_count": 40, "created_at": "03/04/2021"},
		{"address": "locked", "target": "https://example.com/locked", "password": true}]}`).expect(t, "2 created, 0 unchanged")
	if r.Format != "kutt" || len(r.Notes) != 2 || r.Notes[1].Line != 3 || !strings.Contains(r.Notes[1].Message, "disabled") {
		t.Errorf("read as %s with the notes %v", r.Format, r.Notes)
	}
	stack.Eventually(t, func() error { return s.Client().Get(t, "/guide/v1.2").Leads("https://example.com/guide") })
	s.Client().Get(t, "/locked").Expect(t, http.StatusGone)
	guide := find(t, owner, "guide/v1.2")
	owner.AwaitClicks(t, guide, 41)
	if body := owner.Get(t, guide.API()).Body; !strings.Contains(body, `"created_at":"2021-04-03T00:00:00Z","expires_at":null`) {
		t.Errorf("the dates were not kept: %s", body)
	}
}

func twoAtOnce(t *testing.T, _ *stack.Stack, owner stack.Client) {
	file := "url,alias\n"
	for i := range 300 {
		file += fmt.Sprintf("example.com/%d,race%[1]d\nexample.com/%[1]d\n", i)
	}
	var answers [2]stack.Response
	var both sync.WaitGroup
	for i := range answers {
		both.Go(func() { answers[i], _ = owner.Try(t.Context(), http.MethodPost, "/api/v1/imports", file) })
	}
	both.Wait()
	a, b := stack.Decode[report](t, answers[0]), stack.Decode[report](t, answers[1])
	if a.Created+b.Created != 600 || a.Unchanged+b.Unchanged != 600 {
		t.Errorf("one import: %s; the other: %s", a, b)
	}
}

func boundedReport(t *testing.T, _ *stack.Stack, owner stack.Client) {
	r := send(t, owner, "", "url\n"+strings.Repeat("nothing\n", 5000)+"example.com/last\n")
	if len(r.Failed) != 1000 || r.FailedCount != 5000 || r.Created != 1 {
		t.Errorf("%d of %d failures listed, %d created", len(r.Failed), r.FailedCount, r.Created)
	}
}

func refusedWhole(t *testing.T, s *stack.Stack, owner stack.Client) {
	const file = "url\nexample.com\n"
	s.Client().Post(t, "/api/v1/imports", file).Expect(t, http.StatusUnauthorized)
	s.Client().As(s.Client().Shorten(t, "url=example.com").ManageToken).Post(t, "/api/v1/imports", file).Expect(t, http.StatusUnauthorized)
	owner.Post(t, "/api/v1/imports?dry_run=perhaps", file).Expect(t, http.StatusBadRequest)
	owner.Post(t, "/api/v1/imports?date_order=ymd", file).Expect(t, http.StatusBadRequest)
	owner.Post(t, "/api/v1/imports", "").Expect(t, http.StatusBadRequest)
	owner.Get(t, "/api/v1/exports/links?format=xml").Expect(t, http.StatusBadRequest)
	send(t, owner, "?dry_run", file)
	if links := export(t, owner, "json"); strings.Contains(links, "example.com") {
		t.Errorf("a link was imported: %s", links)
	}

	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	stack.Must(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /api/v1/imports HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		owner.Token, 256<<20+1, strings.Repeat(file, 5000))
	stack.Must(t, err)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	stack.Must(t, err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a file over the limit got %d before it was sent, want 413", answer.StatusCode)
	}
}
