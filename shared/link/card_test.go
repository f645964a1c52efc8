package link

import (
	"strings"
	"testing"

	"waypost/shared/fault"
)

func TestACardIsChecked(t *testing.T) {
	clean := func(card Card) (Card, error) {
		l := Link{URL: "https://example.com/", Options: Options{Card: card}}
		err := l.Clean(func(Destination) error { return nil })
		return l.Card, err
	}
	for card, field := range map[Card]string{
		{Title: strings.Repeat("é", MaxCardTitle+1)}:             "card.title",
		{Description: strings.Repeat("é", MaxCardDescription+1)}: "card.description",
		{ImageURL: "javascript:alert(1)"}:                        "card.image_url",
		{ImageURL: "data:image/png;base64,AAAA"}:                 "card.image_url",
		{ImageURL: "mailto:a@example.com"}:                       "card.image_url",
	} {
		if _, err := clean(card); err == nil || fault.From(err).Field != field || !strings.Contains(fault.From(err).Message, "A card's") {
			t.Errorf("%.60q: got %v, want a fault on %s", card, err, field)
		}
	}
	for card, want := range map[Card]Card{
		{Title: " ", Description: "\n", ImageURL: " "}:     {},
		{Title: " Sale ", ImageURL: " example.com/a.png "}: {Title: "Sale", ImageURL: "https://example.com/a.png"},
	} {
		if got, err := clean(card); got != want || err != nil {
			t.Errorf("%q gives %q, %v", card, got, err)
		}
	}
}
