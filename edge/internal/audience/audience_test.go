package audience_test

import (
	"net/netip"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"waypost/edge/internal/audience"
)

func TestClassifier(t *testing.T) {
	c, err := audience.New("")
	if err != nil {
		t.Fatal(err)
	}
	t.Run("agents", func(t *testing.T) {
		const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
		for header, want := range map[string]string{
			"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0":                                      "Firefox Windows desktop",
			"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36": "Chrome macOS desktop",
			"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36":       "Chrome Android mobile",
			iPhone + "Version/17.5 Mobile/15E148 Safari/604.1":                                                                      "Safari iOS mobile",
			iPhone + "Mobile/15E148 Instagram 336.0.0.0":                                                                            "Instagram iOS mobile",
			"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)":                                                            "Slack unknown bot preview",
			"TelegramBot (like TwitterBot)":                                                                                         "Telegram unknown bot preview",
			"WhatsApp/2.23.20.0 A":                                                                                                  "WhatsApp unknown bot preview",
			"curl/8.5.0":                                                                                                            "curl unknown bot",
			"":                                                                                                                      "unknown unknown unknown",
		} {
			a := c.Agent([]byte(header))
			got := strings.Join([]string{a.Browser, a.System, a.Device}, " ")
			if a.Preview {
				got += " preview"
			}
			if got != want || a.Bot != (a.Device == "bot") {
				t.Errorf("%q gives %+v, want %s", header, a, want)
			}
		}
	})
	t.Run("only the preferred language counts", func(t *testing.T) {
		for header, want := range map[string]string{
			"en-US,de;q=0.5": "en-US", "de;q=0.5, fr": "fr", "zh-Hant-TW": "zh-TW", "pt-br,en;q=": "pt-BR", "*": "unknown", "": "unknown", "\xff": "unknown",
		} {
			if got := c.Language([]byte(header)); got.Tag != want || !strings.HasPrefix(want, got.Base) {
				t.Errorf("%q gives %+v, want %s", header, got, want)
			}
		}
	})
	t.Run("a referrer is a host name", func(t *testing.T) {
		for header, want := range map[string]string{
			"https://WWW.Example.org:8443/a?b": "example.org", "https://t.co": "t.co", "android-app://com.slack/": "com.slack",
			"https://example.org/%zz": "example.org", "https://<script>/": "unknown", "nonsense": "unknown", "": "unknown",
		} {
			if got := c.Referrer([]byte(header)); got != want {
				t.Errorf("%q gives %q, want %q", header, got, want)
			}
		}
	})
	t.Run("countries are built in", func(t *testing.T) {
		for addr, want := range map[string]string{"8.8.8.8": "US", "129.187.0.1": "DE", "2001:4ca0::1": "DE", "127.0.0.1": "unknown", "10.1.2.3": "unknown"} {
			if got := c.Place(netip.MustParseAddr(addr)); got.Country != want || got.City != "unknown" {
				t.Errorf("%s gives %+v, want %s", addr, got, want)
			}
		}
	})
	t.Run("any header gives text", rapid.MakeCheck(func(t *rapid.T) {
		header := append([]byte(rapid.SampledFrom([]string{"", "https://", "Mozilla/5.0 (", "en-"}).Draw(t, "start")), rapid.SliceOf(rapid.Byte()).Draw(t, "rest")...)
		a := c.Agent(header)
		for _, value := range []string{a.Browser, a.System, a.Device, c.Referrer(header), c.Language(header).Base} {
			if value == "" || !utf8.ValidString(value) {
				t.Fatalf("got %q", value)
			}
		}
	}))
}
