package linkfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// expectNotes checks that there is one note for each wanted part, in order.
func expectNotes(t *testing.T, notes []Note, want ...string) {
	t.Helper()
	matches := len(notes) == len(want)
	for i := 0; matches && i < len(want); i++ {
		matches = strings.Contains(fmt.Sprintf("%d: %s", notes[i].Line, notes[i].Message), want[i])
	}
	if !matches {
		t.Errorf("got the notes %v, want %q", notes, want)
	}
}

const shlinkAnswer = `{"shortUrls": {"data": [
	{"shortCode": "fair", "shortUrl": "https://go.example/fair", "longUrl": "https://example.com/fair", "dateCreated": "2022-06-01T01:00:00+02:00",
	 "visitsCount": 7, "visitsSummary": {"total": 7, "nonBots": 5, "bots": 2}, "tags": ["a"], "domain": null, "title": "Fair", "crawlable": false,
	 "meta": {"validSince": "2022-07-01T00:00:00+00:00", "validUntil": "2040-01-01T00:00:00+00:00", "maxVisits": 9}, "forwardQuery": true, "hasRedirectRules": true}],
	"pagination": {"currentPage": 1, "pagesCount": 3, "totalItems": 3}}}`

func TestOtherShortenersFilesAndHandMadeTablesAreRead(t *testing.T) {
	for name, c := range map[string]struct {
		file, format string
		want, notes  []string
	}{
		"Bitly's older header": {"Bitlink,Custom Bitlink,Long URL\nb.example/9zZ,b.example/talk,https://example.com/b\n", "bitly",
			[]string{"b.example/9zZ https://example.com/b", "b.example/talk https://example.com/b"}, nil},
		"Bitly's API": {`{"links": [
			{"id": "b.example/9zZ", "link": "https://b.example/9zZ", "custom_bitlinks": ["https://b.example/one", "https://b.example/two", "https://b.example/one"], "long_url": "https://example.com/b", "archived": false, "references": {"group": "g"}},
			{"link": "https://b.example/8yY", "custom_bitlinks": [], "long_url": "https://example.com/c", "is_deleted": true},
			{"link": "https://b.example/7xX", "is_deleted": true}], "pagination": {"next": "https://b.example/page2"}}`, "bitly",
			[]string{"b.example/9zZ https://example.com/b", "b.example/one https://example.com/b", "b.example/two https://example.com/b",
				"b.example/8yY https://example.com/c disabled with 1 note", `4: This row has no destination in "url".`}, []string{"one page"}},
		"encoded keys": {"longUrl,shortCode,shortUrl\nexample.com,caf%C3%A9,https://go.example/caf%C3%A9\nexample.com,e%CC%81%2Fx\nexample.com,50%off\nexample.com,9%be\nexample.com,a%41,https://go.example/a%2541\n", "shlink-import",
			[]string{"go.example/café example.com", "/é/x example.com", "/50%off example.com", "/9%be example.com", "go.example/a%41 example.com"}, nil},
		"Shlink's API": {shlinkAnswer, "shlink",
			[]string{`go.example/fair https://example.com/fair "Fair" ["a"] from 2022-05-31T23:00:00Z to 2040-01-01T00:00:00Z 7 clicks`}, []string{"1 of 3"}},
		"pages that were joined": {`{"total": 2, "data": [{"url": "example.com/1"}]}` + "\n" + `{"total": 2, "data": [{"url": "example.com/2"}]}`, "plain",
			[]string{"/ example.com/1", "/ example.com/2"}, nil},
		"golink": {`{"Short":"hr","Long":"https://example.com/hr?a&b","Created":"2022-06-02T21:27:43Z","LastEdit":"2023-01-01T00:00:00Z","Owner":"hr@example.com"}

			{"Short":"q","Long":"https://example.com/{{.Path}}"}
			{"Short":"old","Long":"https://example.com/old","Created":"0001-01-01T00:00:00Z"}`, "golink",
			[]string{"/hr https://example.com/hr?a&b from 2022-06-02T21:27:43Z",
				`3: "https://example.com/{{.Path}}" in "Long" is a golink template, which Waypost cannot run. Replace it with a plain URL.`,
				"/old https://example.com/old"}, []string{`"Owner"`}},
		"Waypost's name retyped": {`{"format": "Waypost", "links": [{"key": "k", "short_url": "https://old.example/k", "url": "example.com"}]}`, "waypost",
			[]string{"/k example.com"}, nil},
		"one JSON line": {`{"url": "example.com", "tags": ["a"]}`, "plain", []string{`/ example.com ["a"]`}, nil},
		"Sink's comment and description": {`{"links": [{"slug": "a", "url": "example.com", "createdAt": 1600000000, "comment": "Mine", "description": "For previews"}], "list_complete": false}`, "sink",
			[]string{`/a example.com "Mine" from 2020-09-13T12:26:40Z`}, []string{`"description" was left out`, "one page"}},
		"Link as the only address":  {"Title,Link\nMenu,https://example.com/menu\n", "plain", []string{`/ https://example.com/menu "Menu"`}, nil},
		"Link beside a short link":  {"Link,Short link\nhttps://example.com/menu,go.example/m\n", "plain", []string{"go.example/m https://example.com/menu"}, nil},
		"Link beside a destination": {"Link,URL\ngo.example/m,https://example.com/menu\n", "plain", []string{"go.example/m https://example.com/menu"}, nil},
		"no count": {"url,clicks\nexample.com/1,n/a\nexample.com/2,—\nexample.com/3,n/a\nexample.com/4,-\n", "plain",
			[]string{"/ example.com/1", "/ example.com/2", "/ example.com/3", "/ example.com/4"}, []string{`2: "n/a" in "clicks"`, `3: "—"`, `5: "-"`}},
		"a database's NULL": {"url,title,tags,domain,expires,password,created\nexample.com/1,NULL,\\N,NULL,NULL,NULL,0000-00-00 00:00:00\nexample.com/2,None,,,,none\n", "plain",
			[]string{"/ example.com/1", `/ example.com/2 "None" disabled with 1 note`}, nil},
		"NULL as text in JSON":    {`[{"url": "example.com", "title": "NULL"}]`, "plain", []string{`/ example.com "NULL"`}, nil},
		"a column without a name": {",url\nx,example.com\n", "plain", []string{"/ example.com"}, []string{"Column 1 has no name"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, summary := describeAll(t, c.file)
			if diff := cmp.Diff(c.want, got); diff != "" || summary.Format != c.format {
				t.Errorf("read as %s\n%s", summary.Format, diff)
			}
			expectNotes(t, summary.Notes, c.notes...)
		})
	}
}

func TestShlinksLimitsAreKeptAndItsRulesNoted(t *testing.T) {
	entries, _, err := readAll(shlinkAnswer, "")
	if err != nil || len(entries) != 1 {
		t.Fatal(entries, err)
	}
	e := entries[0]
	if l := e.Link; l.MaxVisits != 9 || e.Spent != 7 || l.StartsAt.Month() != 7 || !l.ForwardQuery || len(e.Notes) != 1 || !strings.Contains(e.Notes[0], "rules") {
		t.Errorf("got %+v", e)
	}
}
