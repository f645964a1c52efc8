package link_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/link"
)

func finds(search string, l link.Link) bool {
	words := link.Words(search)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(l.Terms(), func(term string) bool { return strings.HasPrefix(term, word) })
	})
}

func TestASearchIgnoresCaseAccentsWidthAndEncoding(t *testing.T) {
	for _, c := range []struct {
		text         string
		hits, misses []string
	}{
		{"Über", []string{"uber", "ÜB", "u\u0308ber"}, []string{"ber"}},
		{"Straße Łódź Ærø", []string{"strasse", "STRAẞE", "lodz", "aero"}, nil},
		{"İstanbul ΟΔΌΣ ёлка", []string{"istanbul", "ıst", "οδος", "елка"}, nil},
		{"東京タワー案内", []string{"タワー", "ﾀﾜｰ", "京", "内", "案内", "東京タワー案内"}, []string{"大阪", "東タ", "ダワー"}},
		{"新型ｉＰｈｏｎｅ発売", []string{"iphone", "発売", "新型iPhone"}, nil},
		{"서울타워 ร้านอาหารไทย", []string{"타워", "อาหาร"}, nil},
		{"किताब co\u00adoperate", []string{"कित", "cooperate"}, []string{"कत"}},
		{"https://example.com/M%C3%BCnchen?q=new%20york", []string{"München", "munchen", "york", "example.com/M%C3%BCnchen"}, []string{"c3"}},
		{"https://xn--bcher-kva.example/100%25/%FFoo", []string{"bücher", "xn--bcher-kva.example", "100", "ffoo"}, nil},
	} {
		for _, search := range slices.Concat(c.hits, c.misses) {
			if got := finds(search, link.Link{Title: c.text}); got != slices.Contains(c.hits, search) {
				t.Errorf("%q finds %q = %v", search, c.text, got)
			}
		}
	}
}

func TestAnyPartOfTextWithoutSpacesFindsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.RuneFrom([]rune("東京タワーガ案内の서울")), 1, link.MaxTitle).Draw(t, "text")
		from := rapid.IntRange(0, len(text)-1).Draw(t, "from")
		part := text[from:rapid.IntRange(from+1, len(text)).Draw(t, "to")]
		if !finds(string(part), link.Link{Title: string(text)}) {
			t.Fatalf("%q does not find %q", string(part), string(text))
		}
	})
}

func TestALinkIsFoundByItsOwnTitle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		title := rapid.StringN(0, 20, -1).Draw(t, "title")
		if len(link.Words(title)) > 0 && !finds(title, link.Link{Title: title}) {
			t.Fatalf("%q does not find itself", title)
		}
	})
}
