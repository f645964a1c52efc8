package links

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

// readAgents returns the distinct user agents of a public list. One list has an agent in each entry, and the other several.
func readAgents(t *testing.T, list tool.Tool) (agents []string) {
	t.Helper()
	text, err := os.ReadFile(enginetest.Require(t, list))
	stack.Must(t, err)
	var entries []struct {
		UserAgent string
		Instances []string
	}
	stack.Must(t, json.Unmarshal(text, &entries))
	for _, entry := range entries {
		agents = append(agents, entry.Instances...)
		if entry.UserAgent != "" {
			agents = append(agents, entry.UserAgent)
		}
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}

func TestPublicListsOfCrawlersAndBrowsersAreToldApart(t *testing.T) {
	crawlers, browsers := readAgents(t, tool.CrawlerList()), readAgents(t, tool.BrowserList())
	c := stack.Start(t, stack.Options{Flags: unlimited}).SignUp(t, "owner@example.com")
	l := c.Shorten(t, `{"url": "example.com/person", "rules": [{"devices": ["bot"], "url": "example.com/bot"}]}`)
	bots := func(agents []string) (n int) {
		for _, agent := range agents {
			if c.With("User-Agent", agent).Get(t, l.Path()).Expect(t, http.StatusFound).Leads(l.URL) != nil {
				n++
			}
		}
		return n
	}
	if n := bots(crawlers); n*100 <= len(crawlers)*95 {
		t.Errorf("%d of %d crawlers are bots, want over 95%%", n, len(crawlers))
	}
	if n := bots(browsers); n*100 >= len(browsers)*2 {
		t.Errorf("%d of %d browsers are bots, want under 2%%", n, len(browsers))
	}
}
