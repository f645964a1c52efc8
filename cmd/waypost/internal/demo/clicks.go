package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"waypost/shared/click"
	"waypost/shared/link"
)

type place struct {
	country, language string
	// offset is the hours ahead of UTC, so that people click in their own daytime.
	offset int
	cities []string
}

type program struct{ browser, system, device string }

// crowd makes up visitors.
type crowd struct {
	dice      *rand.Rand
	places    []share[place]
	programs  []share[program]
	referrers []share[string]
}

func newCrowd(dice *rand.Rand) crowd {
	bot := func(name string) program { return program{name, click.Unknown, "bot"} }
	return crowd{
		dice: dice,
		places: []share[place]{
			{190, place{"US", "en", -5, []string{"New York", "Chicago", "Boston"}}}, {90, place{"US", "en", -8, []string{"Seattle", "San Francisco"}}},
			{130, place{"DE", "de", 1, []string{"Berlin", "Munich", "Hamburg"}}}, {95, place{"GB", "en", 0, []string{"London", "Manchester"}}},
			{80, place{"IN", "en", 5, []string{"Bengaluru", "Mumbai", "Delhi"}}}, {60, place{"FR", "fr", 1, []string{"Paris", "Lyon"}}},
			{52, place{"BR", "pt", -3, []string{"São Paulo", "Recife"}}}, {45, place{"CA", "en", -5, []string{"Toronto", "Ottawa"}}},
			{40, place{"JP", "ja", 9, []string{"Tokyo", "Osaka"}}}, {34, place{"NL", "nl", 1, []string{"Amsterdam"}}},
			{30, place{"AU", "en", 10, []string{"Sydney", "Melbourne"}}}, {27, place{"ES", "es", 1, []string{"Madrid", "Barcelona"}}},
			{21, place{"PL", "pl", 1, []string{"Warsaw"}}}, {19, place{"SE", "sv", 1, []string{"Stockholm"}}},
			{18, place{"MX", "es", -6, []string{"Mexico City"}}}, {16, place{"IT", "it", 1, []string{"Milan"}}},
			{14, place{"ID", "id", 7, []string{"Jakarta"}}}, {12, place{"KR", "ko", 9, []string{"Seoul"}}},
			{11, place{"NG", "en", 1, []string{"Lagos"}}}, {10, place{"TR", "tr", 3, []string{"Istanbul"}}},
			{9, place{"ZA", "en", 2, []string{"Cape Town"}}}, {8, place{"AR", "es", -3, []string{"Buenos Aires"}}},
			{6, place{"KE", "en", 3, []string{"Nairobi"}}}, {5, place{"EG", "ar", 2, []string{"Cairo"}}}, {4, place{"NZ", "en", 12, []string{"Auckland"}}},
		},
		programs: []share[program]{
			{240, program{"Safari", "iOS", "mobile"}}, {210, program{"Chrome", "Android", "mobile"}}, {180, program{"Chrome", "Windows", "desktop"}},
			{90, program{"Chrome", "macOS", "desktop"}}, {60, program{"Safari", "macOS", "desktop"}}, {55, program{"Edge", "Windows", "desktop"}},
			{40, program{"Firefox", "Windows", "desktop"}}, {30, program{"Firefox", "Linux", "desktop"}}, {30, program{"Safari", "iOS", "tablet"}},
			{20, program{"Instagram", "iOS", "mobile"}}, {8, program{"Chrome", "ChromeOS", "desktop"}},
			{16, bot("Slack")}, {12, bot("Googlebot")}, {9, bot("WhatsApp")},
		},
		referrers: []share[string]{
			{30, click.Unknown}, {22, "search.example.com"}, {18, "social.example.org"}, {12, "news.example.net"},
			{9, "mail.example.com"}, {6, "forum.example.org"}, {3, "blog.example.net"},
		},
	}
}

// visits makes up the clicks of a link from its creation to its expiry or now.
func (c crowd) visits(l *link.Link, s story, now time.Time) click.Batch {
	batch := click.Batch{ID: "demo-" + l.ID}
	for age := 0; age <= s.age+1; age++ {
		date := l.CreatedAt.Truncate(day).Add(time.Duration(age) * day)
		growth := 1 - float64(s.age-age)/150
		expected := (s.daily*growth + s.burst*math.Pow(0.6, math.Abs(float64(age-1)))) * (0.85 + 0.3*c.dice.Float64())
		if weekday := date.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			expected *= 0.65
		}
		for left := int(expected); left > 0; {
			visit, at := c.visit(l, date)
			// Some come back a few minutes later, so there are fewer visitors than clicks.
			for again := true; again; again = c.dice.IntN(5) == 0 {
				if visit.UnixMilli = at.UnixMilli(); at.After(l.CreatedAt) && at.Before(now) && !l.Expired(at) {
					batch.Clicks = append(batch.Clicks, visit)
				}
				left, at = left-1, at.Add(time.Duration(1+c.dice.IntN(20))*time.Minute)
			}
		}
	}
	return batch
}

// visit makes up one person's click on a UTC date.
func (c crowd) visit(l *link.Link, date time.Time) (click.Click, time.Time) {
	from, with := draw(c.dice, c.places), draw(c.dice, c.programs)
	visit := click.Click{
		Workspace: l.Workspace, Link: l.ID, Visitor: c.dice.Uint64(), Bot: with.device == "bot",
		Browser: with.browser, System: with.system, Device: with.device, Referrer: draw(c.dice, c.referrers),
		Country: from.country, City: from.cities[c.dice.IntN(len(from.cities))], Language: from.language,
	}
	visitor := link.Visitor{Country: visit.Country, System: visit.System, Device: visit.Device, Language: visit.Language}
	visit.Rule = uint8(slices.IndexFunc(l.Rules, func(r link.Rule) bool { return r.Matches(visitor) }) + 1)
	if visit.Rule == 0 && len(l.Variants) > 0 {
		visit.Variant = uint8(link.PickVariant(l.Variants, visit.Visitor) + 1)
	}
	hour := math.Mod(48+14+4*c.dice.NormFloat64()-float64(from.offset), 24)
	return visit, date.Add(time.Duration(hour * float64(time.Hour)))
}
