package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"waypost/e2e/browser"
)

const flawedPage = `<!doctype html><title>Flawed</title><h1>Sent: %s</h1><p id="script">off</p>
<form><input name="q"><button>Send</button></form><div style="width: 500px">wide</div>
<script>document.getElementById("script").textContent = "on"</script>`

func TestTheHarnessSeesWhatAPersonWould(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, flawedPage, r.FormValue("q"))
	}))
	defer server.Close()
	chromium := browser.Start(t)

	plain := chromium.Open(t, browser.Profile{NoScript: true})
	plain.Visit(server.URL)
	plain.Fill("input", "hello")
	plain.Follow("button")
	plain.Expect("h1", "Sent: hello")
	plain.Expect("#script", "off")
	plain.Until(`matchMedia("(scripting: none)").matches`)

	tab := chromium.Open(t, browser.Profile{})
	tab.Visit(server.URL)
	tab.Expect("#script", "on")
	problems := strings.Join(tab.Problems(), "\n")
	for _, want := range []string{"label at input", "scrolls sideways at 360"} {
		if !strings.Contains(problems, want) {
			t.Errorf("%q is not among the problems:\n%s", want, problems)
		}
	}
}
