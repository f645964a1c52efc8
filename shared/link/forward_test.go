package link_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/link/linktest"
)

func TestNoPathChangesTheHostOrClimbs(t *testing.T) {
	destinations := rapid.SampledFrom([]string{
		"https://example.com", "https://example.com/", "https://example.com:8443?a=/b", "http://me@example.com#/c", "https://example.com/a/b", "https://example.com/a/?q#f", "myapp://open/a",
	})
	rapid.Check(t, func(t *rapid.T) {
		destination := destinations.Draw(t, "destination")
		for _, drawn := range rapid.SliceOfN(linktest.AwkwardPath(), 20, 20).Draw(t, "paths") {
			if raw := "/" + drawn; !link.Climbs(raw) {
				if err := linktest.Beneath(destination, link.WithPath(destination, raw)); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestOnlyAWholeSegmentOfTwoDotsClimbs(t *testing.T) {
	for raw, want := range map[string]bool{
		"/..": true, "/a/%2E./b": true, "/a%2f..%5cb": true, "/%252e%252e/": true, "/%25%32%65./": true, "/..;x/": true, "/.%09./": true,
		"/v1..v2": false, "/...": false, "/..a": false, "/.well-known": false, "/a%2Fb": false, "/100%25": false,
	} {
		if got := link.Climbs(raw); got != want {
			t.Errorf("%q climbs = %v, want %v", raw, got, want)
		}
	}
}

func TestAForwardedPathMeansWhatTheVisitorsDid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := "/" + linktest.AwkwardPath().Draw(t, "raw")
		rest, malformed := url.PathUnescape(raw)
		if malformed != nil {
			rest = raw
		} else if got := link.RawRest("/d%6Fcs"+raw, rest); got != raw {
			t.Fatalf("%q is sent on as %q", raw, got)
		}
		sent := link.WithPath("", link.RawRest("/normalized/"+linktest.AwkwardPath().Draw(t, "other"), rest))
		if got, err := url.PathUnescape(sent); err != nil || got != rest {
			t.Fatalf("%q is sent on as %q", rest, sent)
		}
	})
}

func TestAPathHasFewParentsHoweverDeepItIs(t *testing.T) {
	if got, want := link.Parents("a/B/c"), []link.Parent{{Key: "a/B", Rest: "/c"}, {Key: "a/b", Rest: "/c"}, {Key: "a", Rest: "/B/c"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := link.Parents(strings.Repeat("a/", 5000)); len(got) != link.MaxForwardDepth || got[0].Key != "a/a/a/a/a/a/a/a" {
		t.Errorf("got %d parents", len(got))
	}
}

func TestAFurtherSchemeIsTakenOnlyIfItIsListed(t *testing.T) {
	schemes := link.Schemes{"mailto", "tel", "myapp", "ftp"}
	for typed, want := range map[string]string{
		"mailto:a@example.com?subject=Hi there": "mailto:a@example.com?subject=Hi%20there", " TEL:+4930123 ": "TEL:+4930123", "myapp://open/1": "myapp://open/1",
		"example.com:81/a": "https://example.com:81/a", "sms:123": "", "javascript:alert(1)": "", "tel:": "", "tel:1\r\nA: b": "",
	} {
		if got, err := schemes.Parse(typed); got.URL != want || (want == "") != fault.Is(err, fault.InvalidURL) {
			t.Errorf("%q gives %q, %v; want %q", typed, got.URL, err, want)
		}
	}
	for _, never := range []string{"JavaScript", "data", "file", "mailto:", "a b", ""} {
		if (link.Schemes{"tel", never}).Check() == nil {
			t.Errorf("%q can be allowed", never)
		}
	}
	if blocked := link.NewBlocklist([]link.BlockedHost{{Host: "bad.example"}}); !blocked.HasAny("ftp://www.bad.example/a") {
		t.Error("another scheme gets past a blocked host")
	}
}
