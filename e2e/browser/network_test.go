package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"waypost/e2e/browser"
)

func TestTheNetworkAndTheCookiesAreAPersons(t *testing.T) {
	var posts atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("GET /form", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><h1>%d posts, cookies: %s.</h1><form method="post"><button>Send</button></form>`, posts.Load(), r.Header.Get("Cookie"))
	})
	mux.HandleFunc("POST /form", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", fmt.Sprintf("post%d=on; Secure; SameSite=None", posts.Add(1)))
		http.Redirect(w, r, "/form", http.StatusSeeOther)
	})
	var framed atomic.Value
	mux.HandleFunc("GET /framed", func(_ http.ResponseWriter, r *http.Request) { framed.Store(r.Header.Get("Cookie")) })
	server := httptest.NewServer(mux)
	defer server.Close()
	mux.HandleFunc("GET /blog", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src="%s/framed"></iframe>`, server.URL)
	})
	chromium := browser.Start(t)

	for _, noScript := range []bool{false, true} {
		posts.Store(0)
		tab := chromium.Open(t, browser.Profile{NoScript: noScript})
		tab.Visit(server.URL + "/form")
		if status := tab.DoubleTap("button"); status != http.StatusOK {
			t.Errorf("the double tap led to status %d", status)
		}
		tab.Expect("h1", "2 posts, cookies: post2=on.")
		other := tab.OpenAnother()
		other.Visit(server.URL + "/form")
		other.Expect("h1", "post2=on")

		other.Visit(strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/blog")
		if got := framed.Load(); got != "" {
			t.Errorf("a frame in another site sent the cookies %q", got)
		}
	}
}
