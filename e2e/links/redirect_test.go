package links

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"waypost/e2e/stack"
)

var unlimited = []string{"--no-rate-limits"}

type apiError struct{ Error, Message, Field string }

func refused(t *testing.T, r stack.Response, status int, code string) apiError {
	t.Helper()
	got := stack.Decode[apiError](t, r.Expect(t, status))
	if got.Error != code || got.Message == "" {
		t.Errorf("got %+v, want %s with a message", got, code)
	}
	return got
}

// atOnce sends n requests together, and counts the statuses.
func atOnce(t *testing.T, n int, send func(i int) (stack.Response, error)) map[int]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	statuses := map[int]int{}
	for i := range n {
		all.Go(func() {
			r, err := send(i)
			if err != nil {
				t.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			statuses[r.Status]++
		})
	}
	all.Wait()
	return statuses
}

func TestRedirects(t *testing.T) {
	stack.Each(t, stack.Options{Flags: unlimited}, func(t *testing.T, s *stack.Stack) {
		for name, test := range map[string]func(*testing.T, stack.Client){
			"Location has the bytes that were typed":          locationKeepsItsBytes,
			"a near miss finds the link":                      nearMissesFindTheLink,
			"a new link works at once":                        aNewLinkWorksAtOnce,
			"one of many gets an alias":                       oneGetsTheAlias,
			"a reused alias starts again":                     aReusedAliasStartsAgain,
			"every GET is a click, and HEAD is none":          everyGetIsAClick,
			"an expired link is gone":                         anExpiredLinkIsGone,
			"bad input is refused and nothing is stored":      badInputStoresNothing,
			"a browser gets a page where a program gets JSON": browsersGetPages,
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t, s.Client()) })
		}
	})
}

func locationKeepsItsBytes(t *testing.T, c stack.Client) {
	for typed, want := range map[string]string{
		"https://example.com/a%20b?q=c+d":                                "https://example.com/a%20b?q=c+d",
		"https://example.com/?next=https%3A%2F%2Fexample.org%2F%3Fa%3D1": "https://example.com/?next=https%3A%2F%2Fexample.org%2F%3Fa%3D1",
		"https://example.com/Page?abc#top":                               "https://example.com/Page?abc#top",
		"https://bücher.example/straße":                                  "https://xn--bcher-kva.example/stra%C3%9Fe",
		" example.com/a ":                                                "https://example.com/a",
		"https://example.com/" + strings.Repeat("a", 8172):               "https://example.com/" + strings.Repeat("a", 8172),
	} {
		l := stack.Decode[stack.Link](t, c.Post(t, "/createURL", "url="+url.QueryEscape(typed)).Expect(t, http.StatusCreated))
		r := c.Get(t, l.Path()+"?ignored=1")
		stack.Must(t, r.Leads(want))
		if got := r.Header.Get("Cache-Control"); got != "private, no-store" || l.ShortURL != c.Base+l.Path() {
			t.Errorf("Cache-Control %q, short URL %q", got, l.ShortURL)
		}
	}
}

func nearMissesFindTheLink(t *testing.T, c stack.Client) {
	c.Shorten(t, "url=example.com/sale&alias=sale")
	c.Shorten(t, "url=example.com/he&alias=he")
	c.Shorten(t, "url=example.com/ru&alias=привет")
	for path, want := range map[string]string{"/sale/": "sale", "/sale.": "sale", "/SALE": "sale", "/Sale),": "sale", "/he": "he", "/ПРИВЕТ": "ru"} {
		stack.Must(t, c.Get(t, path).Leads("https://example.com/"+want))
	}
	for _, path := range []string{"/sal", "/sale/more", "/%ff", "/%00", "/+", "/" + strings.Repeat("x", 2000)} {
		refused(t, c.Get(t, path), http.StatusNotFound, "not_found")
	}
}

func aNewLinkWorksAtOnce(t *testing.T, c stack.Client) {
	for i := range 20 {
		alias := fmt.Sprint("new", i)
		c.Get(t, "/"+alias).Expect(t, http.StatusNotFound)
		stack.Must(t, c.Get(t, c.Shorten(t, "url=example.com&alias="+alias).Path()).Leads("https://example.com"))
	}
}

func oneGetsTheAlias(t *testing.T, c stack.Client) {
	statuses := atOnce(t, 50, func(int) (stack.Response, error) {
		return c.Try(t.Context(), http.MethodPost, "/createURL", "url=example.com&alias=wanted")
	})
	if statuses[http.StatusCreated] != 1 || statuses[http.StatusConflict] != 49 {
		t.Errorf("statuses %v, want one 201 and 49 times 409", statuses)
	}
}

func aReusedAliasStartsAgain(t *testing.T, c stack.Client) {
	first := c.Shorten(t, "url=example.com/first&alias=reused")
	stack.Must(t, c.Get(t, "/reused").Leads(first.URL))
	c.AwaitClicks(t, first, 1)
	c.Do(t, http.MethodDelete, "/reused", "").Expect(t, http.StatusUnauthorized)
	c.As(first.ManageToken).Do(t, http.MethodDelete, "/reused", "").Expect(t, http.StatusNoContent)
	stack.Eventually(t, func() error { return c.Do(t, http.MethodHead, "/reused", "").Is(http.StatusNotFound) })

	second := c.Shorten(t, "url=example.com/second&alias=reused")
	c.AwaitClicks(t, second, 0)
	stack.Must(t, c.Get(t, "/reused").Leads(second.URL))
	c.AwaitClicks(t, second, 1)
}

func everyGetIsAClick(t *testing.T, c stack.Client) {
	l := c.Shorten(t, "url=example.com")
	for range 10 {
		stack.Must(t, c.Do(t, http.MethodHead, l.Path(), "").Leads(l.URL))
	}
	long := strings.Repeat("é", 5000)
	visitors := []stack.Client{
		c, c.With("User-Agent", "\xff\xfe"), c.With("User-Agent", long), c.With("Referer", "https://\xff.example/"),
		c.With("Referer", "https://example.org/"+long), c.With("Accept-Language", long), c.With("Cookie", "big="+strings.Repeat("x", 20<<10)),
	}
	for _, visitor := range visitors {
		stack.Must(t, visitor.Get(t, l.Path()).Leads(l.URL))
	}
	c.AwaitClicks(t, l, int64(len(visitors)))
}

func anExpiredLinkIsGone(t *testing.T, c stack.Client) {
	l := c.Shorten(t, `{"url": "example.com", "expires_in": "1s"}`)
	stack.Eventually(t, func() error { return c.Get(t, l.Path()).Is(http.StatusGone) })
	c.As(l.ManageToken).Get(t, l.API()).Expect(t, http.StatusOK)
}

func badInputStoresNothing(t *testing.T, c stack.Client) {
	own := c.Shorten(t, "url=example.com").ShortURL
	with := func(fields string) string { return `{"alias": "refused", ` + fields + `}` }
	for _, bad := range []struct {
		client      stack.Client
		body        string
		status      int
		code, field string
	}{
		{c, `{"alias": "refused", "url": `, 400, "invalid_request", ""},
		{c, with(`"url": "javascript:alert(1)"`), 400, "invalid_url", "url"},
		{c, with(`"url": "https://example.com/a\r\nSet-Cookie: x"`), 400, "invalid_url", "url"},
		{c, with(`"url": "` + own + `"`), 400, "invalid_url", "url"},
		{c, `{"url": "example.com", "alias": "a?b=1"}`, 400, "invalid_request", "alias"},
		{c, `{"url": "example.com", "alias": "api"}`, 400, "invalid_request", "alias"},
		{c, with(`"url": "example.com", "expires_at": "soon"`), 400, "invalid_request", "expires_at"},
		{c, with(`"url": "example.com", "expires_in": "3 weeks"`), 400, "invalid_request", "expires_in"},
		{c, with(`"url": "example.com", "title": "` + strings.Repeat("x", 70<<10) + `"`), 413, "too_large", ""},
		{c, with(`"url": "example.com", "title": "` + strings.Repeat("x", 20<<20) + `"`), 413, "too_large", ""},
		{c.With("Cookie", strings.Repeat("x", 40<<10)), with(`"url": "example.com"`), 413, "too_large", ""},
	} {
		if got := refused(t, bad.client.Post(t, "/createURL", bad.body), bad.status, bad.code); got.Field != bad.field {
			t.Errorf("%.60s names the field %q, want %q", bad.body, got.Field, bad.field)
		}
	}
	c.Get(t, "/refused").Expect(t, http.StatusNotFound)
}

func browsersGetPages(t *testing.T, c stack.Client) {
	r := c.With("Accept", "text/html,*/*").Get(t, "/<script>").Expect(t, http.StatusNotFound)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") || r.Header.Get("Content-Security-Policy") == "" || strings.Contains(r.Body, "<script>") {
		t.Errorf("%v\n%s", r.Header, r.Body)
	}
	if health := stack.Decode[struct{ Status string }](t, c.Get(t, "/health").Expect(t, http.StatusOK)); health.Status != "ok" {
		t.Errorf("/health says %+v", health)
	}
}
