package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// Frame returns the frame of another site whose address starts with url. Chromium runs it in a process of its own,
// so the tab's steps cannot see into it. Keys and the mouse go to the tab; the frame can be read, and waited for.
func (tab *Tab) Frame(url string) *Tab {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		targets, err := chromedp.Targets(tab.ctx)
		if err != nil {
			tab.t.Fatalf("list the frames: %v", err)
		}
		for _, target := range targets {
			if target.Type == "iframe" && strings.HasPrefix(target.URL, url) {
				return tab.attach(chromedp.NewContext(tab.ctx, chromedp.WithTargetID(target.TargetID), chromedp.WithDetachOnCancel()))
			}
		}
	}
	tab.t.Fatalf("no frame shows %s", url)
	return nil
}

func (tab *Tab) attach(ctx context.Context, detach context.CancelFunc) *Tab {
	tab.t.Helper()
	tab.t.Cleanup(detach)
	if err := chromedp.Do(ctx); err != nil {
		tab.t.Fatalf("attach to a frame: %v", err)
	}
	frame := &Tab{t: tab.t, ctx: ctx, profile: tab.profile, posts: tab.posts}
	frame.watchConsole()
	return frame
}
