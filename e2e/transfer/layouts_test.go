package transfer

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"waypost/e2e/stack"
)

// workbook returns an .xlsx file with one link, which has a date and a number in cells of those types.
func workbook(t *testing.T, key string) string {
	t.Helper()
	book := excelize.NewFile()
	stack.Must(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Link", "Alias", "Expires", "Clicks"}))
	stack.Must(t, book.SetSheetRow("Sheet1", "A2", &[]any{"https://example.com/" + key, key, time.Date(2090, 4, 3, 14, 30, 5, 0, time.UTC), 1280}))
	file, err := book.WriteToBuffer()
	stack.Must(t, err)
	return file.String()
}

func onDisk(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	stack.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func otherLayoutsRedirect(t *testing.T, s *stack.Stack, owner stack.Client) {
	for path, file := range map[string]string{
		"/talk":      "Bitlink,Custom Bitlink,Long URL\nb.example/9zZ,b.example/talk,https://example.com/to\n",
		"/chat":      `{"links": [{"link": "https://b.example/8yY", "custom_bitlinks": ["https://b.example/chat"], "long_url": "https://example.com/to"}]}`,
		"/caf%C3%A9": "createdAt,shortCode,longUrl\n2022-06-01T01:00:00+02:00,caf%C3%A9,https://example.com/to\n",
		"/fair":      `{"shortUrls": {"data": [{"shortCode": "fair", "longUrl": "https://example.com/to", "dateCreated": "2022-06-01T01:00:00+02:00"}]}}`,
		"/hr":        `{"Short": "it", "Long": "https://example.com/it"}` + "\n" + `{"Short": "hr", "Long": "https://example.com/to"}`,
		"/sunk":      `{"links": [{"slug": "sunk", "url": "https://example.com/to", "createdAt": 1600000000, "comment": "a", "description": "b"}]}`,
		"/typed":     "Link,Alias,Clicks,Title\nhttps://example.com/to,typed,n/a,NULL\n",
	} {
		if r := send(t, owner, "", file); r.FailedCount > 0 {
			t.Errorf("%s: %v", path, r.Failed)
		}
		stack.Must(t, s.Client().Get(t, path).Leads("https://example.com/to"))
	}
	if links := export(t, owner, "json"); strings.Contains(links, "NULL") {
		t.Errorf("NULL became a title: %s", links)
	}
}

func workbookByAPIAndCommand(t *testing.T, s *stack.Stack, owner stack.Client) {
	send(t, owner, "", workbook(t, "by-api")).expect(t, "1 created, 0 unchanged")
	run := func(file string) stack.Result {
		return stack.Run(t, []string{"WAYPOST_SERVER=" + s.URL, "WAYPOST_KEY=" + owner.Token}, "waypost", "import", file)
	}
	if result := run(onDisk(t, "links.xlsx", workbook(t, "by-command"))); !strings.Contains(fmt.Sprint(result), "1 created") {
		t.Errorf("the command gave %+v", result)
	}
	if links := export(t, owner, "json"); strings.Count(links, `"expires_at":"2090-04-03T14:30:05Z","clicks":1280`) != 2 {
		t.Errorf("the dates and counts were not kept: %s", links)
	}
	if result := run(onDisk(t, "links.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")); !strings.Contains(fmt.Sprint(result), "old .xls format") {
		t.Errorf("an .xls file gave %+v", result)
	}
	owner.Post(t, "/api/v1/imports", workbook(t, "cut")[:900]).Expect(t, http.StatusBadRequest)
}

func differencesAreNoted(t *testing.T, _ *stack.Stack, owner stack.Client) {
	const header = "url,alias,title,tags,expires_at,max_visits\n"
	send(t, owner, "", header+"example.com,diff,Old,a|b,2090-01-01,5\n").expect(t, "1 created, 0 unchanged")
	before := export(t, owner, "json")
	for _, unremarkable := range []string{"url,alias\nexample.com,diff\n", before, export(t, owner, "csv")} {
		if r := send(t, owner, "", unremarkable).expect(t, "0 created, 1 unchanged"); len(r.Notes) > 0 {
			t.Errorf("%s gave the notes %v", unremarkable, r.Notes)
		}
	}
	file := header + `example.com,diff,Old,b|a,2090-01-01,5
example.com,diff,New,a|b,,5
example.com,diff,Old,a,2090-01-01,6
example.com,repeated,One
example.com,repeated,Two
`
	for _, query := range []string{"?dry_run=true", ""} {
		var got []string
		for _, note := range send(t, owner, query, file).expect(t, "1 created, 4 unchanged").Notes {
			_, what, _ := strings.Cut(note.Message, "differs in: ")
			got = append(got, fmt.Sprint(note.Line, " ", what))
		}
		if diff := cmp.Diff([]string{"3 title, expiry.", "4 tags, options.", "6 title."}, got); diff != "" {
			t.Errorf("%q: %s", query, diff)
		}
	}
	if links := export(t, owner, "json"); strings.Contains(links, "New") || strings.Contains(links, "Two") {
		t.Errorf("a link was overwritten: %s", links)
	}
}
