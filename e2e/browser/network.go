package browser

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const (
	// slowNetwork is the latency at which a double tap is answered, and tapGap the time between its taps.
	slowNetwork = 400 * time.Millisecond
	tapGap      = 200 * time.Millisecond
)

// SetLatency holds back every answer until that long after its request. Requests reach the server at once.
func (tab *Tab) SetLatency(latency time.Duration) {
	tab.t.Helper()
	tab.Do(Command(network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Latency: float64(latency.Milliseconds()), DownloadThroughput: -1, UploadThroughput: -1}},
	}))
}

// DoubleTap presses a submit button twice before the first answer arrives, and returns the status of the page that
// it leads to. The browser drops the first answer with its cookies. The test fails unless the form was posted twice.
func (tab *Tab) DoubleTap(selector string) int {
	tab.t.Helper()
	tab.await(selector)
	at := Eval[[2]float64](tab, fmt.Sprintf(`(button => {
		window.tapped = true;
		button.scrollIntoView({block: "center", behavior: "instant"});
		const box = button.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector))

	// However slow the machine is, no answer arrives before the second tap.
	tab.SetLatency(patience)
	for range 2 {
		before := tab.posts.Load()
		tab.Do(chromedp.MouseClickXY(at[0], at[1]), awaitMore(tab.posts, before), chromedp.Sleep(tapGap))
	}
	tab.SetLatency(slowNetwork)
	tab.Until(`!window.tapped && document.readyState === "complete"`)
	tab.SetLatency(0)
	return Eval[int](tab, `performance.getEntriesByType("navigation")[0].responseStatus`)
}

// countPosts is a listener that counts the forms that a tab sends.
func countPosts(posts *atomic.Int64) func(event any) {
	return func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && sent.Request.Method == http.MethodPost {
			posts.Add(1)
		}
	}
}

func awaitMore(posts *atomic.Int64, than int64) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for posts.Load() == than {
			select {
			case <-ctx.Done():
				return fmt.Errorf("a tap posted no form: %w", ctx.Err())
			case <-time.After(10 * time.Millisecond):
			}
		}
		return nil
	})
}
