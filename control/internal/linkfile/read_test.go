package linkfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"waypost/shared/fault"
)

func readAll(file string, order DateOrder) (entries []Entry, s Summary, err error) {
	s, err = Read(strings.NewReader(file), order, func(e Entry) error {
		entries = append(entries, e)
		return nil
	}, func(Click) error { return nil })
	return entries, s, err
}

// describe writes what an entry holds on one line, leaving out what is not set.
func describe(e Entry) string {
	if e.Err != nil {
		return fmt.Sprintf("%d: %s", e.Line, e.Err)
	}
	l := e.Link
	parts := []string{l.String(), l.URL}
	add := func(set bool, format string, value any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(l.Title != "", "%q", l.Title)
	add(len(l.Tags) > 0, "%q", l.Tags)
	add(!l.CreatedAt.IsZero(), "from %s", l.CreatedAt.Format(time.RFC3339))
	add(!l.ExpiresAt.IsZero(), "to %s", l.ExpiresAt.Format(time.RFC3339))
	add(l.CarriedClicks > 0, "%d clicks", l.CarriedClicks)
	add(l.Disabled, "disabled with %d note", len(e.Notes))
	add(l.Blocked, "%s", "blocked")
	return strings.Join(parts, " ")
}

func describeAll(t *testing.T, file string) ([]string, Summary) {
	t.Helper()
	entries, summary, err := readAll(file, "")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range entries {
		got = append(got, describe(e))
	}
	return got, summary
}

func TestEachLayoutIsRecognisedAndRead(t *testing.T) {
	for format, c := range map[string]struct {
		file string
		want []string
	}{
		"plain": {"url,alias,title,tags,expires_at\nexample.com/tea,tea,Thé,\"hot, drink\",2040-01-02\nhttps://example.com/x\n",
			[]string{`/tea example.com/tea "Thé" ["hot" "drink"] to 2040-01-02T00:00:00Z`, "/ https://example.com/x"}},
		"shlink": {"createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n2022-06-01T01:00:00+02:00,,a/b.c,https://go.example/a/b.c,https://example.com/s,,\"x,y|z\",5\n",
			[]string{`go.example/a/b.c https://example.com/s ["x,y" "z"] from 2022-05-31T23:00:00Z 5 clicks`}},
		"shlink-import": {"Long URL;Tags;Domain;Short code;Title\nhttps://example.com/i;p|q;Go.Example;in;In\n",
			[]string{`go.example/in https://example.com/i "In" ["p" "q"]`}},
		"dub": {"Short link,Destination URL,Clicks,Created at,Tags\nhttps://go.example/caf%C3%A9,https://example.com/d,\"2,500\",2023-01-01T00:00:00.000Z,'@home\n",
			[]string{`go.example/café https://example.com/d ["@home"] from 2023-01-01T00:00:00Z 2500 clicks`}},
		"bitly": {"Link,Custom Link,Date created,Title,Destination URL,Engagements,Status\ngo.example/9zZ,go.example/talk,2021-02-03T04:05:06+0000,,https://example.com/b,8,Active\ngo.example/old,,,,https://example.com/o,0,Deleted\n",
			[]string{"go.example/9zZ https://example.com/b from 2021-02-03T04:05:06Z 8 clicks", "go.example/talk https://example.com/b from 2021-02-03T04:05:06Z",
				"go.example/old https://example.com/o disabled with 1 note"}},
		"yourls": {"keyword,url,title,timestamp,ip,clicks\n007,https://example.com/y,,2018-07-08 09:10:11,192.0.2.9,4\n",
			[]string{"/007 https://example.com/y from 2018-07-08T09:10:11Z 4 clicks"}},
		"yourls-plugin": {"source,target,hits\n/help/,https://example.com/h,2\n", []string{"/help https://example.com/h 2 clicks"}},
		"kutt": {`{"data": [{"address": "k", "target": "https://example.com/k", "domain": null, "description": "K", "password": true, "visit_count": 1e1},
			{"address": "b", "target": "https://example.com/b", "password": false, "banned": true}]}`,
			[]string{`/k https://example.com/k "K" 10 clicks disabled with 1 note`, "/b https://example.com/b disabled with 1 note"}},
		"sink": {`{"links": [{"slug": "да", "url": "https://example.com/n", "tags": ["a, b"], "createdAt": 1600000000, "expiration": 2000000000000}]}`,
			[]string{`/да https://example.com/n ["a, b"] from 2020-09-13T12:26:40Z to 2033-05-18T03:33:20Z`}},
	} {
		t.Run(format, func(t *testing.T) {
			got, summary := describeAll(t, c.file)
			if diff := cmp.Diff(c.want, got); diff != "" || summary.Format != format || len(summary.Notes) > 0 {
				t.Errorf("read as %+v\n%s", summary, diff)
			}
		})
	}
}

func TestAFileGivesTheSameLinksHoweverItWasSaved(t *testing.T) {
	const file = "url,tags,alias,title\nhttps://example.com/1,,one,\"Café, bar\"\nhttps://example.com/2,t,two,5\" disk\n"
	want := []string{`/one https://example.com/1 "Café, bar"`, `/two https://example.com/2 "5\" disk" ["t"]`}
	separated := func(by string) string { return strings.NewReplacer(", ", ", ", ",", by).Replace(file) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t"))
	for name, saved := range map[string]string{
		"semicolons":          separated(";"),
		"tabs in UTF-16":      utf16,
		"spaced separators":   separated(", "),
		"a sep line":          "sep=^\n" + separated("^"),
		"a byte order mark":   "\ufeff" + file,
		"CRLF":                strings.ReplaceAll(file, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(file, "\n", "\r"),
		"no last line end":    strings.TrimSpace(file),
		"empty rows":          strings.ReplaceAll(file, "\n", "\n\n , ,,\n  \n"),
		"a last empty column": strings.ReplaceAll(file, "\n", ",\n"),
		"a title":             "[Draft] \"Links\nURL,https://example.com\n\n" + file,
		"other headings":      strings.Replace(file, "url,tags,alias,title", " Destination URL ,TAGS,Ａlias,Title:", 1),
		"a repeated header":   file + "url,tags,alias,title\n",
		"separate accents":    strings.Replace(file, "é", "e\u0301", 1),
		"another order":       "title,alias,tags,url\n\"Café, bar\",one,,https://example.com/1\n\"5\"\" disk\",two,t,https://example.com/2",
	} {
		t.Run(name, func(t *testing.T) {
			if got, _ := describeAll(t, saved); !cmp.Equal(want, got) {
				t.Error(cmp.Diff(want, got))
			}
		})
	}
}

func TestABadRowNamesItsLineAndCauseAndStopsNoOther(t *testing.T) {
	for row, cause := range map[string]string{
		"Total,,9":                     "is not a URL",
		",k":                           "no destination",
		"example.com,k,1,,more":        "5 cells",
		`example.com,"open`:            "quotation mark",
		`example.com,a"b,"open`:        "quotation mark",
		"example.com,caf\xe9":          "UTF-8",
		"example.com,1.2E+07":          "spreadsheet",
		"example.com,#NAME?":           "spreadsheet",
		"example.com,4-Mar":            "spreadsheet",
		"example.com,7,,s.example/007": "spreadsheet",
		"example.com,k,many":           `"many" in "clicks"`,
		"example.com," + strings.Repeat("k", 2*MaxRow): "1 MiB",
	} {
		t.Run(row[:min(len(row), 30)], func(t *testing.T) {
			got, _ := describeAll(t, "url,key,clicks,short_url\r\nexample.com,\"a\r\n\"\r\n\r\n"+row+"\r\nexample.com,'1.0\r\nexample.com,\"z\"")
			if len(got) != 4 || !strings.HasPrefix(got[1], "5: ") || !strings.Contains(got[1], cause) || got[2] != "/1.0 example.com" || got[3] != "/z example.com" {
				t.Errorf("got %.200q", got)
			}
		})
	}
}

func TestAJSONFaultIsReportedByLine(t *testing.T) {
	for name, c := range map[string]struct{ rest, want string }{
		"not an object":      {`7]`, "3: A link must be an object"},
		"an object as title": {`{"url": "example.com", "title": {}}]`, `3: "title" cannot be`},
		"not Unicode":        {"{\"url\": \"example.com\", \"title\": \"\xff\"}]", "3: This row is not valid Unicode"},
		"a misspelt rule":    {`{"url": "example.com", "rules": [{"country": "DE"}]}]`, "is not a JSON list"},
		"cut short":          {`{"url": "exa`, "cut short"},
		"a huge value":       {`"` + strings.Repeat("x", 2*MaxRow) + `"]`, "more than 1 MiB"},
		"a last comma":       {`]`, "The JSON is broken"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := describeAll(t, "[\r\n{\"url\": \"example.com\"},\r\n"+c.rest)
			if len(got) != 2 || got[0] != "/ example.com" || !strings.Contains(got[1], c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAnUnusableFileIsRefusedWhole(t *testing.T) {
	for file, cause := range map[string]string{
		"":                                      "empty",
		"name,age\nx,1\n":                       `"url" column`,
		"u\x00r\x00l\x00\n\x00":                 "UTF-8",
		"// mine\n[{\"url\": \"example.com\"}]": "before it",
		"url,key,alias\n":                       "mean the same",
		`{"name": "example.com"}`:               "no list of links",
		"url,waypost_format\nexample.com,2\n":   "version 2",
		`{"format_version": 2, "links": [{}]}`:  "version 2",
		`{"links": [{"url": example.com}]}`:     "broken",
	} {
		entries, _, err := readAll(file, "")
		if len(entries) > 0 || !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %d entries and %v, want a refusal with %q", file, len(entries), err, cause)
		}
	}
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	for file, want := range map[string]string{
		"url,expirs\nexample.com,2040-01-01\n":               `"expirs"`,
		"example.org\nurl\nexample.com/a,b\n":                "above it",
		`{"total": 12, "data": [{"target": "example.com"}]}`: "1 of 12",
	} {
		if got, s := describeAll(t, file); len(got) != 1 || len(s.Notes) != 1 || !strings.Contains(s.Notes[0].Message, want) {
			t.Errorf("%q gave %q and %v, want a note with %q", file, got, s.Notes, want)
		}
	}
}

func TestABrokenTransferGivesItsErrorAndNoHalfRow(t *testing.T) {
	cut := errors.New("connection lost")
	for _, start := range []string{"url\n" + strings.Repeat("example.com/whole\n", 999), "[" + strings.Repeat(`{"url": "example.com/whole"},`, 999),
		strings.Repeat("INSERT INTO url (keyword, url) VALUES ('a', 'example.com/whole');", 999), packed(t, "INSERT INTO url (keyword, url) VALUES ('a', 'example.com/whole');"),
	} {
		_, err := Read(io.MultiReader(strings.NewReader(start[:len(start)-4]), iotest.ErrReader(cut)), "", func(e Entry) error {
			if e.Link.URL != "example.com/whole" {
				t.Errorf("got %s", describe(e))
			}
			return nil
		}, nil)
		if !errors.Is(err, cut) {
			t.Errorf("got %v, want the transfer's error", err)
		}
	}
}

func TestARowOfTotalsIsNoNewerVersion(t *testing.T) {
	got, _ := describeAll(t, "url,waypost_format\nexample.com/a,1\nexample.com/b,1\n,2\n")
	if len(got) != 3 || !strings.Contains(got[2], "4: This row has no destination") {
		t.Errorf("got %q", got)
	}
}
