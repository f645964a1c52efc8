package web

import (
	"bytes"
	"cmp"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"

	"waypost/control/internal/access"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/config"
	"waypost/shared/page"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestEveryFormThatPostsIsMarked(t *testing.T) {
	sources, _ := files.ReadDir("templates")
	partials, _ := files.ReadDir("templates/partials")
	x := &request{site: &site{app: install(t).app}, w: httptest.NewRecorder(), r: httptest.NewRequest(get, "/", nil)}
	forms := 0
	for i, entry := range append(sources, partials...) {
		folder := "templates/"
		if i >= len(sources) {
			folder += "partials/"
		}
		source, _ := files.ReadFile(folder + entry.Name()) // a folder has no text
		source = regexp.MustCompile(`(?s){{.*?}}`).ReplaceAll(source, nil)
		tags := html.NewTokenizer(bytes.NewReader(x.markForms(source)))
		for tags.Next() != html.ErrorToken {
			tag := tags.Token()
			for _, attribute := range tag.Attr {
				if !strings.HasSuffix(attribute.Key, "method") || !strings.EqualFold(attribute.Val, post) {
					continue
				}
				forms++
				if tags.Next(); !bytes.Contains(tags.Raw(), []byte(page.OnceField)) {
					t.Errorf(`%s: %s would act twice; write <form … method="post">`, entry.Name(), tag)
				}
			}
		}
	}
	if forms < 20 {
		t.Errorf("found only %d forms", forms)
	}
}

func formPost(path, cookies string, values url.Values) *http.Request {
	r := httptest.NewRequest(post, path, strings.NewReader(values.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Cookie", cookies)
	return r
}

func session(login access.Login) string { return caller.CookieName + "=" + login.Token }

// follow opens the page that an answer redirects to, with the answer's cookies and the given ones.
func (in installation) follow(t *testing.T, w *httptest.ResponseRecorder, cookies string) string {
	t.Helper()
	if w.Code != http.StatusSeeOther {
		t.Fatalf("got %d, want a redirect:\n%s", w.Code, w.Body)
	}
	r := httptest.NewRequest(get, w.Header().Get("Location"), nil)
	r.Header.Set("Cookie", cookies)
	for _, cookie := range w.Result().Cookies() {
		r.AddCookie(cookie)
	}
	return in.answer(r).Body.String()
}

func TestPostsAtOnceToTwoControlsMakeOneKeyThatOnlyTheirSenderSees(t *testing.T) {
	storetest.BothSetups(t, postToTwoControls)
}

func postToTwoControls(t *testing.T, stores store.Stores) {
	in := installOn(t, stores)
	second, err := New(app.New(*in.app.Settings, stores, slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	controls := []installation{in, {pages: second}}
	path := workspacePath(in.workspace) + "/keys"
	form := url.Values{page.OnceField: {"a"}, "name": {"twin"}, "scopes": {"read"}, "expires_in": {"never"}}
	answers := make([]*httptest.ResponseRecorder, 6)
	var all sync.WaitGroup
	for i := range answers {
		all.Go(func() { answers[i] = controls[i%2].answer(formPost(path, session(in.owner), form)) })
	}
	all.Wait()
	key := regexp.MustCompile(`wpk_\w+`)
	first := key.FindString(in.follow(t, answers[0], session(in.owner)))
	for _, w := range answers {
		if got := key.FindString(in.follow(t, w, session(in.owner))); got != first || got == "" {
			t.Errorf("one post shows the key %q, and another %q", first, got)
		}
	}
	if key.MatchString(in.follow(t, answers[0], session(in.viewer))) {
		t.Error("another session is shown the key")
	}
	list := in.answer(in.request("GET "+path, "", in.owner.Token)).Body.String()
	if n := strings.Count(list, ">twin<"); n != 1 || key.MatchString(list) {
		t.Errorf("the list has %d such keys, or shows one:\n%s", n, list)
	}
	if got := key.FindString(in.follow(t, in.answer(formPost(path, session(in.viewer), form)), session(in.viewer))); got == first || got == "" {
		t.Errorf("another member's post shows the key %q", got)
	}
}

func TestOnlyTheSameStrangerWithTheSameFieldsGetsTheFirstAnswer(t *testing.T) {
	in := install(t)
	in.app.Anonymous = config.AnonymousAll
	shorten := func(sender, address string) string {
		form := url.Values{page.OnceField: {"a"}, "url": {address}}
		return in.answer(formPost("/_/shorten", senderCookie+"="+sender, form)).Header().Get("Set-Cookie")
	}
	first := shorten("a", "example.com")
	if !strings.Contains(first, manageCookie) || shorten("a", "example.com") != first {
		t.Errorf("the repeat did not get %q", first)
	}
	if shorten("b", "example.com") == first || shorten("a", "example.org") == first {
		t.Error("another browser, or another address, got the first answer")
	}
}

func TestARepeatMayCarryTheSessionThatTheFirstPostBegan(t *testing.T) {
	in := install(t)
	form := url.Values{page.OnceField: {"a"}, "email": {"new@example.com"}, "password": {"correct horse battery"}}
	first := in.answer(formPost("/app/signup", "", form)).Header().Get("Set-Cookie")
	begun, _, _ := strings.Cut(first, ";")
	for _, cookies := range []string{"", begun} {
		if w := in.answer(formPost("/app/signup", cookies, form)); w.Code != http.StatusSeeOther || w.Header().Get("Set-Cookie") != first {
			t.Errorf("with the cookies %q the repeat got %d and %q", cookies, w.Code, w.Header().Get("Set-Cookie"))
		}
	}
}

func TestAnUploadActsOnceAndAnotherFileIsNotTakenForIt(t *testing.T) {
	in := install(t)
	send := func(mark, key string) *httptest.ResponseRecorder {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		marked := form.WriteField(page.OnceField, mark)
		file, err := form.CreateFormFile("file", "links.csv")
		if err := cmp.Or(marked, err); err != nil {
			t.Fatal(err)
		}
		_, err = io.WriteString(file, "url,alias\n"+strings.Repeat("\n", 2*maxForm)+"https://example.com/,"+key+"\n")
		if err := cmp.Or(err, form.Close()); err != nil {
			t.Fatal(err)
		}
		r := httptest.NewRequest(post, workspacePath(in.workspace)+"/import?dry_run=false", &body)
		r.Header.Set("Content-Type", form.FormDataContentType())
		r.Header.Set("Cookie", session(in.owner))
		return in.answer(r)
	}
	const created = `id="created">1<`
	for range 2 {
		if report := in.follow(t, send("a", "one"), session(in.owner)); !strings.Contains(report, created) {
			t.Errorf("the report is:\n%s", report)
		}
	}
	if w := send("a", "two"); w.Code != http.StatusConflict {
		t.Errorf("another file got %d", w.Code)
	}
	if w := send("", "two"); !strings.Contains(w.Body.String(), created) {
		t.Errorf("a form without the hidden field got %d:\n%s", w.Code, w.Body)
	}
}
