package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/click/classify"
)

func testStandInAgents(t *testing.T, m *team) {
	kinds := []string{
		"Chrome Windows desktop", "Edge Windows desktop", "Opera Linux desktop", "Chrome ChromeOS desktop", "Safari macOS desktop", "Firefox Linux desktop",
		"Safari iOS mobile", "Safari iOS tablet", "Chrome iOS mobile", "Chrome Android mobile", "Chrome Android tablet", "Firefox Android mobile",
		"Samsung Browser Android mobile", "Instagram iOS mobile", "Chrome Android tv",
	}
	l, batch := m.add(t, "agents", "https://example.com/", ""), click.Batch{ID: "agents"}
	for i, kind := range kinds {
		words := strings.Fields(kind)
		n := len(words)
		batch.Clicks = append(batch.Clicks, click.Click{
			UnixMilli: start.UnixMilli() - int64(i), Workspace: l.Workspace, Link: l.ID, Browser: strings.Join(words[:n-2], " "), System: words[n-2], Device: words[n-1],
			Country: click.Unknown, City: click.Unknown, Referrer: click.Unknown, Language: click.Unknown,
		})
	}
	stack.Must(t, m.stores.Analytics.Add(t.Context(), batch))
	classifier, err := classify.New("")
	stack.Must(t, err)
	var got []string
	for _, v := range list[struct{ UserAgent string }](t, m.shlink, shortURLs+"/agents/visits").Data {
		a := classifier.Agent([]byte(v.UserAgent))
		got = append(got, fmt.Sprint(a.Browser, " ", a.System, " ", a.Device))
	}
	equal(t, "the visitors", strings.Join(got, ", "), strings.Join(kinds, ", "))
}
