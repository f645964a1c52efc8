package classify_test

import (
	"net/netip"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"waypost/shared/click/classify"
)

func TestClassifier(t *testing.T) {
	c, err := classify.New("")
	if err != nil {
		t.Fatal(err)
	}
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
