// Package browser drives Chromium for tests, as a person would. Selectors are CSS. Every step waits for
// its element and ends the test when it fails, and so does a script error or a breach of a page's policy.
package browser

import (
	"context"
	"os"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

// patience bounds one step. It is long because tests share their cores with the engines.
const patience = 90 * time.Second

// Browser is one Chromium process, which ends with the test.
type Browser struct {
	ctx context.Context // chromedp keeps the browser in a context.
}

// Start starts Chromium.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(enginetest.Require(t, tool.Chromium())),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The whole browser does these two in a private window by itself, and the headless shell does not.
		chromedp.Flag("test-third-party-cookie-phaseout", true),
		chromedp.Flag("site-per-process", true),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return &Browser{ctx: ctx}
}

// Profile describes a person's browser. The zero value has JavaScript and the machine's time zone.
type Profile struct {
	NoScript bool
	// TimeZone is an IANA name.
	TimeZone  string
	UserAgent string
	// Languages is the Accept-Language header. It needs a UserAgent.
	Languages string
}

// Open returns a tab that shares no cookie or storage with any other, at desktop width in the light theme.
// It is a private window, so a frame of another site has no cookies but partitioned ones.
func (b *Browser) Open(t testing.TB, profile Profile) *Tab {
	t.Helper()
	tab := openTab(b.ctx, t, profile, chromedp.WithNewBrowserContext())
	// Browsers let a click copy text, but the headless shell refuses everything that it was not told to allow.
	if _, err := chromedp.CallBrowser(tab.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-write"}, Setting: cdpbrowser.PermissionSettingGranted,
		BrowserContextID: chromedp.FromContext(tab.ctx).BrowserContextID,
	}); err != nil {
		t.Fatalf("allow copying: %v", err)
	}
	return tab
}

// OpenAnother returns a second tab of the same person, with the same cookies.
func (tab *Tab) OpenAnother() *Tab {
	tab.t.Helper()
	return openTab(tab.ctx, tab.t, tab.profile, chromedp.WithNewWindow(true))
}

func openTab(parent context.Context, t testing.TB, profile Profile, where chromedp.ContextOption) *Tab {
	t.Helper()
	posts := new(atomic.Int64)
	ctx, cancel := chromedp.NewContext(parent, where, chromedp.WithListener(countPosts(posts)))
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	tab := &Tab{t: t, ctx: ctx, profile: profile, posts: posts}
	tab.watchConsole()
	tab.Do(
		Command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: profile.NoScript}),
		Command(emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: profile.TimeZone}),
		Command(emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: profile.UserAgent, AcceptLanguage: profile.Languages}),
	)
	tab.Show(Desktop, Light)
	return tab
}
