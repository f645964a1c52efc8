package browser

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

// ScreenshotsVariable names the folder into which Audit saves pictures. Without it none is taken.
const ScreenshotsVariable = "WAYPOST_TEST_SCREENSHOTS"

// Width is the width of the window in CSS pixels.
type Width int64

// The widths at which pages are checked.
const (
	Phone   Width = 360
	Desktop Width = 1280
)

// Theme is the system's colour scheme.
type Theme string

// The two themes.
const (
	Light Theme = "light"
	Dark  Theme = "dark"
)

// Show sets the width of the window and the system's theme.
func (tab *Tab) Show(width Width, theme Theme) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(int64(width), 800), Command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: string(theme)},
			{Name: "prefers-reduced-motion", Value: "reduce"},
		},
	}))
}

// Audit fails the test if the page scrolls sideways or axe finds a violation, on a dark phone or a light
// desktop. The name goes into messages and the names of screenshots. The tab must have JavaScript.
func (tab *Tab) Audit(name string) {
	tab.t.Helper()
	tab.Screenshots(name)
	for _, problem := range tab.Problems() {
		tab.t.Errorf("%s: %s", name, problem)
	}
}

// Problems returns what Audit objects to.
func (tab *Tab) Problems() []string {
	tab.t.Helper()
	axe, err := os.ReadFile(enginetest.Require(tab.t, tool.AxeCore()))
	if err != nil {
		tab.t.Fatal(err)
	}
	Eval[bool](tab, string(axe)+";true")
	const check = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => [
		...violations.flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)),
		...document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways at " + innerWidth + " px"] : [],
	])`
	tab.Show(Phone, Dark)
	problems := Eval[[]string](tab, check)
	tab.Show(Desktop, Light)
	return append(problems, Eval[[]string](tab, check)...)
}

// Screenshots saves the page at both widths and in both themes, if ScreenshotsVariable names a folder.
func (tab *Tab) Screenshots(name string) {
	tab.t.Helper()
	folder := os.Getenv(ScreenshotsVariable)
	if folder == "" {
		return
	}
	for _, width := range []Width{Phone, Desktop} {
		for _, theme := range []Theme{Dark, Light} {
			tab.Show(width, theme)
			Eval[bool](tab, "scrollTo(0, 0); true")
			file := filepath.Join(folder, fmt.Sprintf("%s-%d-%s.png", name, width, theme))
			if err := os.WriteFile(file, Run(tab, chromedp.FullScreenshot(100)), 0o600); err != nil {
				tab.t.Fatal(err)
			}
		}
	}
}
