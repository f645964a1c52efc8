package web

import (
	"fmt"
	"html"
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
	"waypost/shared/link"
	"waypost/shared/page/qr/qrtest"
	"waypost/shared/secret"
	"waypost/shared/store/storetest"
)

// workList uses the pages of links as the owner's browser would without scripts.
type workList struct {
	installation
	t     *testing.T
	actor access.Actor
}

func newWorkList(t *testing.T) workList {
	w := workList{installation: install(t), t: t}
	var err error
	w.actor, err = w.app.Access.Authenticate(t.Context(), access.Credentials{Token: w.owner.Token})
	w.must(err)
	return w
}

func (w workList) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workList) add(alias string, tags ...string) string {
	l, err := w.app.Links.Create(w.t.Context(), w.actor, links.Input{URL: input.Set("example.com"), Alias: alias, Tags: input.Set(tags)})
	w.must(err)
	return l.ID
}

func (w workList) stored(key string) links.Link {
	w.t.Helper()
	found, err := w.app.Links.List(w.t.Context(), w.actor, links.Filter{Key: key})
	if w.must(err); len(found.Items) != 1 {
		w.t.Fatalf("%d links have the key %s", len(found.Items), key)
	}
	return found.Items[0]
}

func (w workList) open(path string) *httptest.ResponseRecorder {
	return w.answer(w.request("GET /app/w/{workspace}/links"+path, w.workspace, w.owner.Token))
}

func (w workList) send(path string, form url.Values) *httptest.ResponseRecorder {
	return w.answer(formPost(workspacePath(w.workspace)+"/links"+path, session(w.owner), form))
}

func (w workList) expect(answer *httptest.ResponseRecorder, status int, texts ...string) {
	w.t.Helper()
	shown := answer.Body.String()
	if answer.Code == http.StatusSeeOther {
		shown = w.follow(w.t, answer, session(w.owner))
	}
	for _, text := range texts {
		if answer.Code != status || !strings.Contains(html.UnescapeString(shown), text) {
			w.t.Fatalf("got %d, want %d with %q:\n%s", answer.Code, status, text, shown)
		}
	}
}

func allMatches(pattern string, answer *httptest.ResponseRecorder) (found []string) {
	for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(answer.Body.String(), -1) {
		found = append(found, groups[1])
	}
	return found
}

func TestTheListIsFilteredAndSortedByItsQuery(t *testing.T) {
	w := newWorkList(t)
	w.add("b", "sale")
	w.add("a", "sale")
	off := w.add("c", "sale", "Old")
	w.expect(w.send("/selection?action=disable&tag=sale", url.Values{"id": {off}}), http.StatusSeeOther, "Disabled 1 link.", "3 links match")
	for query, want := range map[string]string{
		"tag=sale&sort=key": "[a b c]", "tag=sale&sort=key&status=active": "[a b]", "status=disabled": "[c]",
		"tag=Old&domain=short.example": "[c]", "domain=go.example": "[]",
	} {
		if got := fmt.Sprint(allMatches(`>Select (\w+)</span></label>\s+<div class="what`, w.open("?"+query))); got != want {
			t.Errorf("%s lists %s, want %s", query, got, want)
		}
	}
	w.expect(w.open("?status=broken"), http.StatusBadRequest, "The status is active", `<option value="Old">Old</option><option value="sale">`)
}

func TestAnActionReachesOnlyTheLinksThatItsPageCounted(t *testing.T) {
	w := newWorkList(t)
	w.add("a", "sale")
	gone := w.add("b", "sale")
	const path = "/selection?action=delete&all=on&tag=sale"
	asked := w.open(path)
	w.expect(asked, http.StatusOK, "Delete 2 links")

	w.add("late", "sale")
	w.must(w.app.Links.Delete(t.Context(), w.actor, gone, ""))
	w.expect(w.send(path, url.Values{"id": allMatches(`name="id" value="(\w+)"`, asked)}), http.StatusSeeOther, "Deleted 1 link. Left out 1 link", "1 link matches", "/late")

	foreign := formPost(workspacePath(w.outsider.User.Workspace)+"/links"+path, session(w.outsider), url.Values{"id": {w.stored("late").ID}})
	if w.answer(foreign); !strings.Contains(w.open("").Body.String(), "/late") {
		t.Error("an outsider deleted the link")
	}
}

func TestLinksThatFailStaySelectedWithTheirReasons(t *testing.T) {
	w := newWorkList(t)
	ids := []string{w.add("roomy", "Sale", "a, b"), w.add("full", strings.Split("abcdefghijklmnopqrst", "")...)}
	w.expect(w.send("/selection?action=tag", url.Values{"id": ids}), http.StatusBadRequest, "Give a tag to add")
	w.add("other", "Spring")
	answer := w.send("/selection?action=tag", url.Values{"id": ids, "tags": {"spring"}, "remove": {"a, b"}})
	w.expect(answer, http.StatusBadRequest, "Changed the tags of 1 link. It failed for the 1 link", "at most 20 tags")
	if got := fmt.Sprint(allMatches(`name="id" value="(\w+)"`, answer), w.stored("roomy").Tags); got != "["+ids[1]+"] [Sale Spring]" {
		t.Errorf("the selection and the other link's tags are %s", got)
	}
}

func TestWithManyLinksATagIsTypedAndASelectionIsBounded(t *testing.T) {
	stores := storetest.Standalone(t)
	w := workList{installation: installOn(t, stores), t: t}
	many := make([]link.Link, links.MaxBulk+1)
	for i := range many {
		many[i] = link.Link{ID: secret.NewID(), Name: link.Name{Key: fmt.Sprint("k", i)}, Workspace: w.workspace, URL: "https://example.com/", Tags: []string{fmt.Sprint("t", i)}, CreatedAt: link.Stored(time.Now())}
	}
	_, err := stores.Links.Create(t.Context(), many)
	w.must(err)
	w.expect(w.open("?tag=t999"), http.StatusOK, `list="tag-names"`, "/k999")
	w.expect(w.open("/selection?action=delete&all=on"), http.StatusRequestEntityTooLarge, "at most 1,000 links")
	if got, want := w.open("/selection?action=export&all=on&status=active").Header().Get("Location"), "/api/v1/exports/links?status=active&workspace="+w.workspace; got != want {
		t.Errorf("the export leads to %s, want %s", got, want)
	}
}

func TestTheLinkFormTakesATemplateAndNeverWithoutAScript(t *testing.T) {
	w := newWorkList(t)
	w.app.LinkTTL = 30 * day
	w.expect(w.send("/utm-templates", url.Values{"name": {"News"}, "utm_source": {"news"}, "utm_medium": {"email"}}), http.StatusSeeOther, "Medium: email")
	opened := w.open("/new")
	w.expect(opened, http.StatusOK, "Empty means after 30 days, on ")
	form := url.Values{"url": {"example.com/"}, "alias": {"n"}, "utm_source": {""}, "utm_medium": {"mine"}, "template": allMatches(`value="(\w+)" data-utm_source="news"`, opened)}
	w.expect(w.send("/new", form), http.StatusSeeOther, "Your link is ready")
	l := w.stored("n")
	if l.URL != "https://example.com/?utm_source=news&utm_medium=mine" || l.ExpiresAt.IsZero() {
		t.Errorf("the link leads to %s until %v", l.URL, l.ExpiresAt)
	}

	edit := linkValues(&l.Link, time.UTC)
	edit.Set("never", "on")
	w.expect(w.send("/"+l.ID+"/edit", edit), http.StatusSeeOther, "Your changes are saved")
	if end := w.stored("n").ExpiresAt; !end.IsZero() {
		t.Errorf("the link still expires at %v", end)
	}
}

func TestATemplateIsEditedAndDeleted(t *testing.T) {
	w := newWorkList(t)
	self := "/utm-templates/" + w.ids["utm-templates"]
	w.expect(w.open(self+"/edit"), http.StatusOK, `value="Ads"`, `value="ads"`)
	w.expect(w.send(self+"/edit", url.Values{"name": {"Ads"}}), http.StatusBadRequest, "Give at least one")
	w.expect(w.send(self+"/edit", url.Values{"name": {"Paid"}, "utm_term": {"shoes"}}), http.StatusSeeOther, "Paid", "Term: shoes")
	w.expect(w.send(self+"/delete", nil), http.StatusSeeOther, "No templates yet")
	w.expect(w.send("/new", url.Values{"url": {"example.com"}, "template": {w.ids["utm-templates"]}}), http.StatusBadRequest, "This template has been deleted")
}

func TestTheSharePageDownloadsTheCodeThatItShows(t *testing.T) {
	w := newWorkList(t)
	self := "/" + w.add("poster")
	for query, want := range map[string]string{"": "/poster?wp_qr", "?color=%23003366&margin=2": "/poster"} {
		address := allMatches(`/links(/\w+/qr\.png[^"]*)"`, w.open(self+"/share"+query))[0]
		qrtest.Expect(t, w.open(html.UnescapeString(address)).Body.Bytes(), "https://short.example"+want)
	}
	w.expect(w.open(self+"/share?color=%23eeeeee"), http.StatusBadRequest, "too alike", `value="#eeeeee"`)
	w.expect(w.open(self+"/qr.svg?margin=wide"), http.StatusBadRequest, "whole number")
}
