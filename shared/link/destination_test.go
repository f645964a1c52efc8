package link_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestADestinationKeepsEveryByteItCan(t *testing.T) {
	for typed, want := range map[string]string{
		"https://example.com/a%20b?q=c+d":                                "",
		"https://example.com/?next=https%3A%2F%2Fexample.org%2F%3Fa%3D1": "",
		"https://example.com/Page?abc#top":                               "",
		"HTTP://Example.COM:80/a/../b//c?%zz=[1]|{2}":                    "",
		"https://user:p@ss@[2001:DB8::1]:8443?":                          "",
		"https://my_host.example./":                                      "",
		"https://bücher.example/straße":                                  "https://xn--bcher-kva.example/stra%C3%9Fe",
		"https://straße.example":                                         "https://xn--strae-oqa.example",
		"https://example.com/a b?c=d e#f g":                              "https://example.com/a%20b?c=d%20e#f%20g",
		"https://ex%61mple.com/%61":                                      "https://example.com/%61",
		"https://b%C3%BCcher%2Eexample:81":                               "https://xn--bcher-kva.example:81",
		"http://192.0.2.255./":                                           "",
		"http://1.2.3.4.example/":                                        "",
		" example.com/a ":                                                "https://example.com/a",
		"\texample.com/a\r\n":                                            "https://example.com/a",
		"example.com:8443/a":                                             "https://example.com:8443/a",
		"localhost:3000":                                                 "https://localhost:3000",
		"//example.com/a":                                                "https://example.com/a",
		"example.com/?next=https://example.org":                          "https://example.com/?next=https://example.org",
	} {
		if want == "" {
			want = typed
		}
		if got, err := link.ParseDestination(typed); err != nil || got.URL != want {
			t.Errorf("%q gives %q, %v; want %q", typed, got.URL, err, want)
		}
	}
}

func TestWhatIsNotAWebAddressIsRefused(t *testing.T) {
	for _, typed := range []string{
		"", "  ", "javascript:alert(1)", "JavaScript://example.com/%0Aalert(1)", "data:text/html,x", "ftp://example.com", "tel:5550100",
		"mailto:a@example.com", "https://example.com/a\nb", "https://example.com/\x00", "https://example.com/\u0085a", "https://example.com/\xff",
		"https://", "https:///path", "https:example.com", "https://exa mple.com", "https://example.com:99999", "https://example.com:x",
		"https://[::1", "https://example..com", "/path", "not a url",
		"http://192.168.0.257/", "http://1.2.3.4.5/", "http://example.123/", "http://09.1.1.1", "http://4294967296", "http://example.0x",
		"https://a%2Fb.example", "https://a%40b.example", "https://a%2561.example", "https://%ff.example", "https://a%.example", "https://%5B::1%5D",
		"https://example.com/" + strings.Repeat("a", link.MaxURLBytes), "https://example.com/" + strings.Repeat("é", link.MaxURLBytes/4),
	} {
		if got, err := link.ParseDestination(typed); !fault.Is(err, fault.InvalidURL) {
			t.Errorf("%.50q gives %.50q, %v; want invalid_url", typed, got.URL, err)
		}
	}
}

func TestTheHostCheckedIsTheOneABrowserVisits(t *testing.T) {
	blocked := link.NewBlocklist([]link.BlockedHost{{Host: "bad.example"}, {Host: "192.0.2.1"}, {Host: "0xc0000202"}})
	for typed, want := range map[string]bool{
		"https://bad.example":               true,
		"https://BAD.example.:8443/":        true,
		"https://a.b.bad.example/":          true,
		"https://good.example@bad.example/": true,
		`https://bad.example\@good.example`: true,
		"https://ｂａｄ。example/":              true,
		"https://bad.example@good.example/": false,
		"https://b%61d.example/":            true,
		"http://3221225985/":                true,
		"http://0xC0.0.01001/":              true,
		"http://192.0.2.2/":                 true,
		"http://192.0.2.3/":                 false,
		"https://notbad.example/":           false,
		"https://good.example/bad.example":  false,
	} {
		if got := blocked.HasAny(typed); got != want {
			t.Errorf("%q blocked = %v, want %v", typed, got, want)
		}
	}
}

func TestAStoredDestinationIsNotCheckedAgain(t *testing.T) {
	l := link.Link{URL: "http://192.168.0.257/"}
	kept := l.Destinations()
	if err := l.CleanEdit(kept, allowAll); err != nil || l.URL != kept[0] {
		t.Errorf("got %q, %v", l.URL, err)
	}
	l.FallbackURL = "http://192.168.0.258/"
	if err := l.CleanEdit(kept, allowAll); err == nil || fault.From(err).Field != "fallback_url" {
		t.Errorf("a new destination gives %v", err)
	}
}

func TestAnAcceptedDestinationFitsAHeaderAndIsStable(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"/", "?", "#", "@", ":", "%", "%20", " ", `\`, "ü", ".", "8080"}))
	rapid.Check(t, func(t *rapid.T) {
		typed := rapid.SampledFrom([]string{"", "https://", "http://example.com", "example.com/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "rest"), "")
		first, err := link.ParseDestination(typed)
		if err != nil {
			return
		}
		if strings.ContainsFunc(first.URL, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Fatalf("%q cannot stand in a header", first.URL)
		}
		if second, err := link.ParseDestination(first.URL); err != nil || second.URL != first.URL || second.Host != first.Host {
			t.Fatalf("%+v read again gives %+v, %v", first, second, err)
		}
	})
}

func TestAVisitorsQueryJoinsTheDestinations(t *testing.T) {
	for _, c := range []struct{ destination, query, want string }{
		{"https://example.com/p?a=1#x", "b.c=2&d", "https://example.com/p?a=1&b.c=2&d#x"},
		{"https://example.com/p?a=1&b=2&a=3", "a=9", "https://example.com/p?b=2&a=9"},
		{"https://example.com/p?a%20b=1", "a+b=2", "https://example.com/p?a+b=2"},
		{"https://example.com/p#x?y", "q=%2F+", "https://example.com/p?q=%2F+#x?y"},
		{"https://example.com/p", "q=ü\r\n#z", "https://example.com/p?q=%C3%BC%0D%0A%23z"},
		{"https://example.com/p?a=1", "&", "https://example.com/p?a=1"},
	} {
		if got := link.WithQuery(c.destination, c.query); got != c.want {
			t.Errorf("%q with %q gives %q, want %q", c.destination, c.query, got, c.want)
		}
	}
}
