package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/click"
	"waypost/shared/store/storetest"
)

func TestASharedPageTellsOnlyOfWhatIsShared(t *testing.T) {
	stores := storetest.Standalone(t)
	in := installOn(t, stores)
	owner, err := in.app.Access.Authenticate(t.Context(), access.Credentials{Token: in.owner.Token})
	if err != nil {
		t.Fatal(err)
	}
	clicked := func(alias string, tags ...string) string {
		l, err := in.app.Links.Create(t.Context(), owner, links.Input{
			URL: input.Set("https://secret.example/?utm_source=secret"), Alias: alias, Title: input.Set("secret"), Tags: input.Set(tags),
		})
		c := click.Click{UnixMilli: time.Now().UnixMilli(), Workspace: in.workspace, Link: l.ID}
		for _, d := range click.VisitorDimensions() {
			*d.Field()(&c) = click.Unknown
		}
		if err := errors.Join(err, stores.Analytics.Add(t.Context(), click.Batch{ID: alias, Clicks: []click.Click{c}})); err != nil {
			t.Fatal(err)
		}
		return l.ID
	}
	shown, hidden := clicked("shown", "spring", "secret"), clicked("secret", "secret")
	share := func(query string, form url.Values) string {
		r := in.request("POST /app/w/{workspace}/overview/shares"+query, in.workspace, in.owner.Token)
		r.PostForm = form
		return regexp.MustCompile(`/_/shared/\w+`).FindString(in.answer(r).Body.String())
	}
	pages := []string{share("", url.Values{"tag": {"spring"}, "expires_in": {"1d"}}), share("?link="+shown, url.Values{"expires_in": {"1d"}})}
	forbidden := regexp.MustCompile(`secret|\.csv|/app/|method="post"|` + in.workspace)
	for _, path := range pages {
		for _, query := range []string{"", "tag=secret", "group=tag", "group=link", "group=utm_source", "utm_source=secret", "link=" + hidden, "from=never"} {
			body := in.answer(httptest.NewRequest(get, path+"?"+query, nil)).Body.String()
			if word := forbidden.FindString(body); word != "" || !strings.Contains(body, `id="period"`) {
				t.Errorf("%q shows %q:\n%s", query, word, body)
			}
		}
		in.expectPage(t, httptest.NewRequest(get, path+"?tag=secret", nil), `id="clicks">1<`)
		if w := in.answer(httptest.NewRequest(get, path+"/clicks.csv", nil)); w.Code != http.StatusNotFound {
			t.Errorf("a shared page's single clicks answer %d", w.Code)
		}
	}

	for path, rows := range map[string]int{"overview/clicks.csv?": 2, "overview/clicks.csv?tag=spring&group=tag": 1, "links/" + shown + "/clicks.csv?link=" + hidden: 1} {
		file := in.answer(in.request("GET /app/w/{workspace}/"+path, in.workspace, in.viewer.Token)).Body.String()
		if strings.Count(file, "\n") != rows+1 || !strings.Contains(file, "short.example/shown") {
			t.Errorf("a member's %s holds:\n%s", path, file)
		}
	}

	in.app.Clock = func() time.Time { return time.Now().Add(day) }
	in.expectPage(t, httptest.NewRequest(get, pages[0], nil), "has expired")
}
