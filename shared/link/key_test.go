package link_test

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/shared/link"
)

func TestAGeneratedKeySurvivesAChatApp(t *testing.T) {
	shape := regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{4}[A-Za-z0-9]$`)
	for range 5000 {
		if key := link.NewKey(); !shape.MatchString(key) || (&link.Link{Name: link.Name{Key: key}}).IgnoresCase() {
			t.Fatalf("generated %q", key)
		}
	}
}

func TestAnAliasIsAcceptedOrItsFaultIsNamed(t *testing.T) {
	for typed, want := range map[string]string{"sale": "sale", " Sale_2-b ": "Sale_2-b", "привет": "привет", "हिन्दी": "हिन्दी", "cafe\u0301": "café", "API": "API", strings.Repeat("字", 16): strings.Repeat("字", 16)} {
		if got, err := link.ParseAlias(typed); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
	for typed, named := range map[string]string{"a?b=1": "'?'", "a/b": "'/'", "a b": "' '", "api": `"api"`, "_": `"_"`, "": "1 to 16", strings.Repeat("a", 17): "17"} {
		if _, err := link.ParseAlias(typed); err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("%q gives %v, want an error that names %s", typed, err, named)
		}
	}
}

func TestAnImportedKeyKeepsItsFormIfItCanBeReached(t *testing.T) {
	for key, want := range map[string]bool{
		"docs/v2.1": true, "1": true, "apis/x": true, strings.Repeat("я", 255): true, strings.Repeat("a", 256): false,
		"api/x": false, ".env": false, "c++": false, "robots.txt": false, "favicon.ico": false, "a/../b": false, "a//b": false, "a\nb": false, "": false,
	} {
		if err := link.CheckImportedKey(key); (err == nil) != want {
			t.Errorf("%.20q gives %v, want accepted = %v", key, err, want)
		}
	}
}

func TestAMissIsTriedWithoutPunctuationAndThenInLowerCase(t *testing.T) {
	for key, want := range map[string][]string{
		"sale": nil, "sale/": {"sale"}, "sale).": {"sale"}, "SALE": {"sale"}, "Sale!": {"Sale", "sale"}, "...": nil, "a.b": nil,
		"sale ": {"sale"}, "sale\u00a0": {"sale"}, "sale\u200b": {"sale"}, "\u200esale\u200e": {"sale"}, "sale**": {"sale"}, "sale）。": {"sale）", "sale"},
		"sale\n": {"sale"}, "sale」、": {"sale"}, "sale`": {"sale"}, "A*.": {"A*", "a*", "A", "a"}, "می\u200cرود": nil, "ΟΔΌΣ": {"οδόσ"}, "οδός": {"οδόσ"},
	} {
		if got := link.Spellings(key); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", key, got, want)
		}
	}
}

func TestAKeyOfUnknownOriginIgnoresCaseUnlessItLooksGenerated(t *testing.T) {
	for key, want := range map[string]bool{
		"Spring": true, "SALE24": true, "MySale": true, "Sale": true, "aB3xYz9": true, "Привет": true, "aB3xYz": false, "Qx-7Lp": false, "XkQwRt": false,
	} {
		l := link.Link{Name: link.Name{Key: key}}
		if l.IgnoresCase() != want {
			t.Errorf("%q ignores case = %v, want %v", key, !want, want)
		}
		if l.KeyChosen = true; !l.IgnoresCase() {
			t.Errorf("the alias %q is case-sensitive", key)
		}
	}
}

func TestAShortURLOnAnotherDomainKeepsTheSchemeAndPort(t *testing.T) {
	for host, want := range map[string]string{"s.example": "http://go.example/k", "s.example:8080": "http://go.example:8080/k", "[::1]:81": "http://go.example:81/k"} {
		if got := (link.Name{Domain: "go.example", Key: "k"}).ShortURL(&url.URL{Scheme: "http", Host: host}); got != want {
			t.Errorf("beside %s it is %s, want %s", host, got, want)
		}
	}
}

func TestALinksTextIsCountedAsItIsSeen(t *testing.T) {
	l := link.Link{URL: "https://example.com", Title: strings.Repeat("🇩🇪", link.MaxTitle), Tags: []string{strings.Repeat("👍🏽", link.MaxTag)}}
	if err := l.Clean(allowAll); err != nil {
		t.Error(err)
	}
	for alias, want := range map[string]bool{strings.Repeat("कि", 16): true, strings.Repeat("कि", 17): false, "x" + strings.Repeat("\u0301", 255): false} {
		if _, err := link.ParseAlias(alias); (err == nil) != want {
			t.Errorf("%.20q gives %v, want accepted = %v", alias, err, want)
		}
	}
}

func TestALifetimeIsAWholeNumberAndAUnit(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"90m": 90 * time.Minute, "30d": 720 * time.Hour, " 2 H ": 2 * time.Hour, "1s": time.Second,
		"": 0, "d": 0, "30": 0, "0s": 0, "-1d": 0, "1.5h": 0, "1w": 0, "5ms": 0, "99999999999d": 0,
	} {
		if got, err := link.ParseSpan(typed); got != want || (err == nil) != (want != 0) {
			t.Errorf("%q gives %v, %v; want %v", typed, got, err, want)
		}
	}
}
