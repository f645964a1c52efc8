package link_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/link/linktest"
)

func allowAll(link.Destination) error { return nil }

func TestALinkWithAnyOneOptionIsNotPlain(t *testing.T) {
	for name, options := range linktest.EachOption() {
		if options.Plain() {
			t.Errorf("a link with only %s is plain", name)
		}
	}
	if cleared := (link.Options{Rules: []link.Rule{}}); !cleared.Plain() {
		t.Error("an empty list counts as an option")
	}
}

// An import derives a key from a link's JSON, which a new option must therefore leave as it is.
func TestOptionsThatAreNotSetAreNotStored(t *testing.T) {
	if text, err := json.Marshal(link.Options{}); err != nil || string(text) != "{}" {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestEveryURLInAnOptionIsADestination(t *testing.T) {
	for name, options := range linktest.EachOption() {
		text, err := json.Marshal(options)
		l := link.Link{Options: options}
		if got, want := len(l.Destinations())-1, strings.Count(string(text), `url":`); err != nil || got != want {
			t.Errorf("%s has %d URLs, of which %d are checked as destinations (%v)", name, want, got, err)
		}
	}
}

func TestRulesAreSpelledAsClicksAre(t *testing.T) {
	l := link.Link{URL: "example.com", Options: link.Options{Rules: []link.Rule{
		{Countries: []string{"de", "DE", "uk"}, Systems: []string{"ios"}, Devices: []string{"Mobile"}, Languages: []string{"DE", "pt_br"}, URL: "example.de"},
	}}}
	if err := l.Clean(allowAll); err != nil {
		t.Fatal(err)
	}
	want := link.Rule{Countries: []string{"DE", "GB"}, Systems: []string{"iOS"}, Devices: []string{"mobile"}, Languages: []string{"de", "pt-BR"}, URL: "https://example.de"}
	if diff := cmp.Diff(want, l.Rules[0]); diff != "" {
		t.Error(diff)
	}
}

func TestABadOptionNamesItsField(t *testing.T) {
	const url = "https://example.com"
	for field, options := range map[string]link.Options{
		"rules[0]":           {Rules: []link.Rule{{URL: url}}},
		"rules[0].countries": {Rules: []link.Rule{{Countries: []string{"Germany"}, URL: url}}},
		"rules[0].systems":   {Rules: []link.Rule{{Systems: []string{"Amiga"}, URL: url}}},
		"rules[0].url":       {Rules: []link.Rule{{Countries: []string{"DE"}, URL: "javascript:1"}}},
		"rules":              {Rules: make([]link.Rule, link.MaxRules+1)},
		"variants[1].weight": {Variants: []link.Variant{{URL: url}, {URL: url, Weight: -1}}},
		"fallback_url":       {FallbackURL: "ftp://example.com"},
		"max_visits":         {MaxVisits: -1},
	} {
		l := link.Link{URL: url, Options: options}
		if err := l.Clean(allowAll); err == nil || fault.From(err).Field != field {
			t.Errorf("%s: got %+v", field, err)
		}
	}
}

func TestARuleNeedsAllItsConditions(t *testing.T) {
	rule := link.Rule{Countries: []string{"DE", "AT"}, Languages: []string{"de", "pt-BR"}}
	for visitor, want := range map[link.Visitor]bool{
		{Country: "AT", Language: "de-AT"}: true, {Country: "DE", Language: "pt-BR"}: true,
		{Country: "DE", Language: "pt-PT"}: false, {Country: "CH", Language: "de"}: false,
	} {
		if got := rule.Matches(visitor); got != want {
			t.Errorf("%+v matches = %v, want %v", visitor, got, want)
		}
	}
}

func TestVariantsAreDrawnInProportionToTheirWeights(t *testing.T) {
	counts := make([]int, 3)
	for draw := range uint64(600) {
		counts[link.PickVariant([]link.Variant{{Weight: 3}, {Weight: 1}, {Weight: 2}}, draw)]++
	}
	if want := []int{300, 100, 200}; !slices.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}
