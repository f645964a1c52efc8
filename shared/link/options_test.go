package link_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waypost/shared/fault"
	"waypost/shared/link"
)

func allowAll(link.Destination) error { return nil }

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
