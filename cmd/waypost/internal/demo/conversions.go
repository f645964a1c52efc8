package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"waypost/shared/click"
)

const (
	// scanners is the part of the people on phones and tablets who come to a printed link by its QR code.
	scanners = 0.8
	// buyers is the part of those who sign up that goes on to buy.
	buyers = 0.4
)

// signupRate is the part of the people who sign up after a click. The second variant of a split test wins, and mail beats other sources.
func signupRate(s story, variant uint8) float64 {
	switch {
	case !s.options.TrackConversions:
		return 0
	case variant == 2:
		return 0.11
	case slices.Contains(s.tags, "newsletter"):
		return 0.08
	}
	return 0.035
}

// addClicks stores a link's clicks with their scans and conversions.
func (f *filler) addClicks(ctx context.Context, batch click.Batch, s story) error {
	conversions := outcomes(batch.Clicks, s, f.now)
	if err := f.stores.Analytics.Add(ctx, batch); err != nil || len(conversions) == 0 {
		return err
	}
	return f.stores.Analytics.Restore(ctx, click.Part{Conversions: conversions})
}

// outcomes makes up which of a link's clicks were scans, and returns the conversions that followed them.
func outcomes(clicks []click.Click, s story, now time.Time) (conversions []click.Conversion) {
	dice := rand.New(rand.NewPCG(3, uint64(s.age)))
	for i := range clicks {
		c := &clicks[i]
		if c.Bot {
			continue
		}
		if c.QR = c.Device != "desktop" && slices.Contains(s.tags, "print") && dice.Float64() < scanners; c.QR {
			c.Referrer = click.Unknown
		}
		if dice.Float64() >= signupRate(s, c.Variant) {
			continue
		}
		signup := click.Conversion{
			ClickID: fmt.Sprint("demo-", c.Link, "-", i), Event: "signup", Click: *c,
			UnixMilli: min(c.UnixMilli+dice.Int64N(time.Hour.Milliseconds()), now.UnixMilli()),
		}
		conversions = append(conversions, signup.Normalized())
		if purchase := signup; dice.Float64() < buyers {
			purchase.Event, purchase.Value = "purchase", 19+10*math.Floor(2*dice.ExpFloat64())
			conversions = append(conversions, purchase.Normalized())
		}
	}
	return conversions
}
