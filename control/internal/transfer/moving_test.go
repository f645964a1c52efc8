package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/transfer"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func stored(t *testing.T, s *apptest.Site, name link.Name) *link.Link {
	t.Helper()
	holder, err := s.Links.Resolve(t.Context(), name)
	if err != nil || holder.Link == nil {
		t.Fatalf("%v is no link: %v", name, err)
	}
	return holder.Link
}

func TestKeysWithoutADomainGoToTheChosenOne(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, options := s.User(), transfer.ImportOptions{Domain: "Old.example"}
	s.Must(apptest.Err(s.Domains.Add(ctx, access.Operator(user.Workspace), "old.example", "")))
	const dump = `INSERT INTO yourls_url VALUES ('app','https://example.com/','','2024-01-01 08:00:00','',1);
INSERT INTO yourls_log VALUES (1,'2024-03-01 10:00:00','app','direct','-','192.0.2.1','');`
	for _, want := range []int{1, 0} {
		if report, err := s.Transfer.Import(ctx, user, strings.NewReader(dump), options); err != nil || report.Created != want || report.Clicks != want {
			t.Errorf("got %+v, %v, want %d links and clicks", report, err, want)
		}
	}
	s.Must(apptest.Err(s.Transfer.Import(ctx, user, strings.NewReader("url,key,domain\nexample.com,a,short.example\nexample.com,b,lost.example\n"), options)))
	for _, name := range []link.Name{{Domain: "old.example", Key: "app"}, {Key: "a"}, {Domain: "old.example", Key: "b"}} {
		stored(t, s, name)
	}
	s.Expect("a stranger imports to the domain", apptest.Err(s.Transfer.Import(ctx, s.User(), strings.NewReader(dump), options)), fault.InvalidRequest)
}

func TestAnAddressOutlivesWhatWaypostCannotKeepOfItsLink(t *testing.T) {
	s := apptest.New(t)
	s.Schemes = link.Schemes{"mailto"}
	user, long, tags := s.User(), "https://example.com/"+strings.Repeat("x", link.MaxTitle), strings.Repeat("é", link.MaxTag+1)
	for i := range link.MaxTags {
		tags += fmt.Sprint("|t", i)
	}
	for file, notes := range map[string]int{
		"INSERT INTO url (keyword, url, title, `timestamp`) VALUES ('untitled','" + long + "','" + long + "',NULL);": 1,
		"createdAt,shortCode,longUrl,tags\n,tagged,https://example.com/," + tags + "\n":                              2,
		`{"Short": "help", "Long": "mailto:help@example.com"}`:                                                       0,
	} {
		for _, created := range []int{1, 0} {
			report, err := s.Transfer.Import(t.Context(), user, strings.NewReader(file), transfer.ImportOptions{})
			if err != nil || report.Created != created || report.FailedCount > 0 || report.NoteCount != notes*created {
				t.Errorf("%.50s gives %+v: %v", file, report, err)
			}
		}
	}
	if l := stored(t, s, link.Name{Key: "untitled"}); l.URL != long || l.Title != long[:link.MaxTitle-1]+"…" {
		t.Errorf("the link is %+v", l)
	}
	if l := stored(t, s, link.Name{Key: "tagged"}); len(l.Tags) != link.MaxTags || l.Tags[0] != strings.Repeat("é", link.MaxTag-1)+"…" {
		t.Errorf("the tags are %q", l.Tags)
	}
}
