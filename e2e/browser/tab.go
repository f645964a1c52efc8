package browser

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// Tab is one person's window.
type Tab struct {
	t   testing.TB
	ctx context.Context // chromedp keeps the tab in a context.

	profile Profile
	posts   *atomic.Int64
}

// watchConsole fails the test on every error but the status of a page or fetch, which tests check themselves.
func (tab *Tab) watchConsole() {
	ctx, stop := context.WithCancel(tab.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	tab.t.Cleanup(func() { stop(); <-done })
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			expected := m.Source == "network" && !strings.HasSuffix(m.URL, ".js") && !strings.HasSuffix(m.URL, ".css")
			if m.IsException() || m.Type == chromedp.ConsoleError && !expected {
				tab.t.Errorf("console of %s: %s", m.URL, m.Text)
			}
		}
	}()
}

// Run runs any chromedp action and returns its result.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("browser: %v", err)
	}
	return result
}

// Command makes an action of a DevTools command.
func Command[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, params)
		return err
	})
}

// Eval returns the value of a JavaScript expression. It works where the page's own scripts are off, too.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Do runs chromedp actions.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(steps...))
}

// Load runs steps that lead to another page, waits for that page, and returns its status.
func (tab *Tab) Load(steps ...chromedp.Action[chromedp.Void]) int {
	tab.t.Helper()
	return Run(tab, func(ctx context.Context, _ *chromedp.Target) (int, error) {
		response, err := chromedp.RunResponse(ctx, steps...)
		if err != nil || response == nil {
			return http.StatusOK, err
		}
		return int(response.Status), nil
	})
}

// Visit opens an address and returns the status of the page it leads to.
func (tab *Tab) Visit(url string) int {
	tab.t.Helper()
	return tab.Load(chromedp.Navigate(url))
}

// Reload loads the page again, and sends its form again if it was the answer to one.
func (tab *Tab) Reload() int {
	tab.t.Helper()
	return tab.Load(chromedp.Reload())
}

// ExpectInView waits until the top of an element is on the screen.
func (tab *Tab) ExpectInView(selector string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("(box => box?.height > 0 && box.top > -1 && box.top < innerHeight)(document.querySelector(%q)?.getBoundingClientRect())", selector))
}

// Follow clicks a link or a submit button and returns the status of the page it leads to.
func (tab *Tab) Follow(selector string) int {
	tab.t.Helper()
	tab.await(selector)
	return tab.Load(chromedp.Click(chromedp.CSS(selector)))
}

// Click clicks something that stays on the page.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.await(selector)
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Fill replaces the value of an input, a textarea or a select.
func (tab *Tab) Fill(selector, value string) {
	tab.t.Helper()
	tab.await(selector)
	if !Eval[bool](tab, fmt.Sprintf(`(field => {
		field.focus();
		field.value = %[2]q;
		for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
		return field.value !== "" || %[2]q === "";
	})(document.querySelector(%[1]q))`, selector, value)) {
		tab.t.Fatalf("%s does not take the value %q", selector, value)
	}
}

// Text returns the text that an element shows.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return tab.property(selector, "innerText")
}

// Value returns the value of a field.
func (tab *Tab) Value(selector string) string { tab.t.Helper(); return tab.property(selector, "value") }

// Href returns the full address of a link.
func (tab *Tab) Href(selector string) string { tab.t.Helper(); return tab.property(selector, "href") }

func (tab *Tab) property(selector, name string) string {
	tab.t.Helper()
	tab.await(selector)
	return Eval[string](tab, fmt.Sprintf("document.querySelector(%q).%s", selector, name))
}

// Count returns how many elements match now.
func (tab *Tab) Count(selector string) int {
	tab.t.Helper()
	return Eval[int](tab, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// URL returns the address of the page.
func (tab *Tab) URL() string { tab.t.Helper(); return Eval[string](tab, "location.href") }

// Expect waits until one of the elements that match shows text.
func (tab *Tab) Expect(selector, text string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => (e.innerText ?? e.textContent).includes(%q))", selector, text))
}

func (tab *Tab) await(selector string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("document.querySelector(%q) !== null", selector))
}

// Until waits for a JavaScript expression to be true, also across a change of page.
func (tab *Tab) Until(expression string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience/3)
	defer cancel()
	for {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool](expression))
		if holds {
			return
		}
		select {
		case <-ctx.Done():
			tab.t.Fatalf("never true: %s (%v)\n%s shows:\n%s", expression, err, tab.URL(), Eval[string](tab, "document.body.innerText"))
		case <-time.After(20 * time.Millisecond):
		}
	}
}
