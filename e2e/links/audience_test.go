package links

import (
	"fmt"
	"testing"

	"waypost/e2e/stack"
)

const instagram = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/22B83 Instagram 350.0.0.1.1"

func rulesAndStatisticsAgreeOnWhoVisited(t *testing.T, s *stack.Stack, owner stack.Client) {
	l := owner.Shorten(t, `{"url": "example.com/else", "rules": [
		{"systems": ["iOS"], "url": "example.com/ios"}, {"devices": ["tablet"], "url": "example.com/tablet"},
		{"devices": ["tv"], "url": "example.com/tv"}, {"devices": ["bot"], "url": "example.com/bot"}]}`)
	const chrome = " AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36"
	visits := []struct{ want, agent string }{
		{"ios", instagram},
		{"tablet", "Mozilla/5.0 (Linux; Android 10; K)" + chrome},
		{"tablet", "Mozilla/5.0 (Android 14; Tablet; rv:132.0) Gecko/132.0 Firefox/132.0"},
		{"tv", "Mozilla/5.0 (Web0S; Linux/SmartTV)" + chrome},
		{"tv", "Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0)" + chrome},
		{"bot", "GPTBot/1.2"}, {"bot", "ClaudeBot/1.0"}, {"bot", "Bytespider"}, {"bot", "okhttp/4.12"}, {"bot", "Scrapy/2.12"}, {"bot", "node"}, {"bot", ""},
	}
	for _, visit := range visits {
		stack.Must(t, s.Client().With("User-Agent", visit.agent).Get(t, l.Path()).Leads("https://example.com/"+visit.want))
	}
	owner.AwaitClicks(t, l, int64(len(visits)))
	type counts struct {
		Clicks, Bots, Visitors int
		Devices                []ranked
	}
	for query, want := range map[string]string{
		"":                 "{12 7 5 [{bot 7} {tablet 2} {tv 2} {mobile 1}]}",
		"?browser=firefox": "{1 0 1 [{tablet 1}]}",
	} {
		if got := fmt.Sprint(stack.Decode[counts](t, owner.Get(t, l.API()+"/stats"+query))); got != want {
			t.Errorf("stats%s: %s, want %s", query, got, want)
		}
	}
}
