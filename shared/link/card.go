package link

import (
	"strings"

	"waypost/shared/fault"
)

// Limits of a card, in the characters that a person sees.
const (
	MaxCardTitle       = 200
	MaxCardDescription = 500
)

const cardImageField = "card.image_url"

// Card is what chat apps and social networks show of a link. They fetch its picture themselves.
type Card struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	ImageURL    string `json:"image_url,omitempty"`
}

// IsZero reports whether the link has no card.
func (c Card) IsZero() bool { return c == Card{} }

func (c *Card) clean() (err error) {
	if c.Title, err = cleanText("card.title", "A card's title", c.Title, MaxCardTitle); err != nil {
		return err
	}
	if c.Description, err = cleanText("card.description", "A card's description", c.Description, MaxCardDescription); err != nil {
		return err
	}
	if c.ImageURL = strings.TrimSpace(c.ImageURL); c.ImageURL == "" {
		return nil
	}
	// The further schemes that a link may lead to have no pictures.
	if _, err := ParseDestination(c.ImageURL); err != nil {
		return fault.New(fault.InvalidURL, "A card's picture is an http or https address, such as https://example.com/sale.png, of at most %d bytes.", MaxURLBytes).On(cardImageField)
	}
	return nil
}
