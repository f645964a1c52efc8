package classify

import (
	"slices"
	"strings"
	"testing"

	"github.com/medama-io/go-useragent"

	"waypost/shared/click"
)

const (
	webKit  = " AppleWebKit/605.1.15 (KHTML, like Gecko) "
	blink   = " AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 "
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X)" + webKit
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink + "Safari/537.36"
)

func TestPeopleHaveABrowserASystemAndADevice(t *testing.T) {
	for _, c := range []struct{ want, header string }{
		{"Chrome Windows desktop", windows},
		{"Edge Windows desktop", windows + " Edg/131.0.0.0"},
		{"Firefox Windows desktop", "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0"},
		{"Firefox Linux desktop", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"},
		{"Chrome macOS desktop", "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)" + blink + "Safari/537.36"},
		{"Chrome ChromeOS desktop", "Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + blink + "Safari/537.36"},
		{"IE Windows desktop", "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; .NET CLR 2.0.50727; Tablet PC 2.0)"},
		{"Safari iOS mobile", iPhone + "Version/18.1 Mobile/15E148 Safari/604.1"},
		{"Instagram iOS mobile", iPhone + "Mobile/22B83 Instagram 350.0.0.1.1"},
		{"Facebook iOS mobile", iPhone + "Mobile/22B83 [FBAN/FBIOS;FBAV/490.0.0.1.1;FBDV/iPhone15,2]"},
		{"Safari iOS tablet", "Mozilla/5.0 (iPad; CPU OS 18_1 like Mac OS X)" + webKit + "Version/18.1 Mobile/15E148 Safari/604.1"},
		{"Chrome Android mobile", "Mozilla/5.0 (Linux; Android 10; K)" + blink + "Mobile Safari/537.36"},
		{"Chrome Android mobile", "Mozilla/5.0 (Linux; Android 12; CUBOT KingKong 7)" + blink + "Mobile Safari/537.36"},
		{"Chrome Android mobile", "Mozilla/5.0 (Linux; Android 14; K; wv)" + blink + "Mobile Safari/537.36 Viber/24.1"},
		{"Chrome Android tablet", "Mozilla/5.0 (Linux; Android 10; K)" + blink + "Safari/537.36"},
		{"Firefox Android mobile", "Mozilla/5.0 (Android 14; Mobile; rv:132.0) Gecko/132.0 Firefox/132.0"},
		{"Firefox Android tablet", "Mozilla/5.0 (Android 14; Tablet; rv:132.0) Gecko/132.0 Firefox/132.0"},
		{"Linux tv", "Mozilla/5.0 (Web0S; Linux/SmartTV)" + blink + "Safari/537.36 WebAppManager"},
		{"Linux tv", "Mozilla/5.0 (SMART-TV; LINUX; Tizen 7.0) AppleWebKit/537.36 (KHTML, like Gecko) 94.0.4606.31/7.0 TV Safari/537.36"},
		{"Linux tv", "Mozilla/5.0 (Web0S; Linux/SmartTV)" + blink + "Safari/537.36 LG NetCast.TV-2013 Compatible (LGE, 50UP, wired)"},
		{"Android mobile", "Mozilla/5.0 (Linux; Android 11; K; wv)" + blink + "Mobile Safari/537.36 AgentWeb/4.1.3"},
		{"Android tv", "Mozilla/5.0 (Linux; Android 9; AFTKA)" + blink + "Mobile Safari/537.36"},
	} {
		a := parseAgent(useragent.NewParser(), c.header)
		if got := a.Browser + " " + a.System + " " + a.Device; !strings.HasSuffix(got, c.want) || a.Bot || a.Crawler {
			t.Errorf("%q gives %+v, want %s", c.header, a, c.want)
		}
	}
}

func TestBotsAreToldByNameOrByShape(t *testing.T) {
	const crawler, tool = true, false
	for _, c := range []struct {
		crawler      bool
		name, header string
	}{
		{crawler, "GPTBot", "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)"},
		{crawler, "ClaudeBot", "ClaudeBot"},
		{crawler, "Bytespider", "Mozilla/5.0 (Linux; Android 5.0)" + blink + "Mobile Safari/537.36 (compatible; Bytespider)"},
		{crawler, "Scrapy", "Scrapy/2.12.0"},
		{crawler, "Slack", "Slackbot-LinkExpanding 1.0"},
		{crawler, "Telegram", "TelegramBot (like TwitterBot)"},
		{crawler, "WhatsApp", "WhatsApp/2.23.20.0 A"},
		{crawler, "Viber", "Viber"},
		{crawler, "Discourse", "Discourse Forum Onebox v3.4.0"},
		{crawler, "Mastodon", "http.rb/5.2.0 (Mastodon/4.3.1; +https://social.example/)"},
		{crawler, "Headless Chrome", strings.Replace(windows, "Chrome", "HeadlessChrome", 1)},
		{crawler, click.Unknown, "NeverSeenBefore/1.0"},
		{crawler, click.Unknown, "Mozilla/5.0"},
		{crawler, click.Unknown, windows + " (compatible; NeverSeenBefore/1.0)"},
		{crawler, click.Unknown, windows + " (+https://new.example/about)"},
		{crawler, click.Unknown, windows + " help@example.com"},
		{crawler, click.Unknown, windows + " MailScanner"},
		{crawler, click.Unknown, "Mozilla/5.0 (Linux; Android 12; CUBOT X50)" + blink + "Mobile Safari/537.36 NewBot"},
		{crawler, "Python", "python-requests/2.32 link-checker"},
		{tool, "curl", "curl/8.5.0"},
		{tool, "Wget", "Wget/1.21.4"},
		{tool, "OkHttp", "okhttp/4.12"},
		{tool, "Node.js", "node"},
		{tool, "Node.js", "node-superagent/3.8.3"},
		{tool, "Node.js", "got (https://got.example)"},
		{tool, "Python", "Python/3.12 aiohttp/3.10.5"},
		{tool, "Go", "Go-http-client/1.1"},
		{tool, "PowerShell", "Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.22631; en-US) PowerShell/7.4.6"},
		{tool, click.Unknown, ""},
	} {
		a := parseAgent(useragent.NewParser(), c.header)
		if !a.Bot || a.Crawler != c.crawler || a.Browser != c.name || a.System != click.Unknown || a.Device != "bot" {
			t.Errorf("%q gives %+v, want the bot %s with Crawler %v", c.header, a, c.name, c.crawler)
		}
	}
}

func TestEverySystemIsOneThatRulesKnow(t *testing.T) {
	for _, m := range systems {
		if !slices.Contains(click.Systems(), m.name) {
			t.Errorf("click.Systems lacks %s", m.name)
		}
	}
}
