package shlink

import (
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"waypost/control/internal/input"
	"waypost/control/internal/stats"
	"waypost/shared/click"
	"waypost/shared/fault"
)

// visit has null or "" for what a click does not keep.
type visit struct {
	Referer       string    `json:"referer"`
	Date          string    `json:"date"`
	UserAgent     string    `json:"userAgent"`
	VisitLocation *location `json:"visitLocation"`
	PotentialBot  bool      `json:"potentialBot"`
	VisitedURL    *string   `json:"visitedUrl"`
	RedirectURL   *string   `json:"redirectUrl"`
}

type location struct {
	CountryCode string   `json:"countryCode"`
	CountryName string   `json:"countryName"`
	RegionName  string   `json:"regionName"`
	CityName    string   `json:"cityName"`
	Latitude    *float64 `json:"latitude"`
	Longitude   *float64 `json:"longitude"`
	Timezone    string   `json:"timezone"`
	IsEmpty     bool     `json:"isEmpty"`
}

func visitOf(c click.Click) visit {
	v := visit{Date: formatTime(time.UnixMilli(c.UnixMilli)), UserAgent: userAgent(c), PotentialBot: c.Bot}
	if c.Referrer != click.Unknown {
		v.Referer = "https://" + c.Referrer + "/"
	}
	if region, err := language.ParseRegion(c.Country); err == nil {
		v.VisitLocation = &location{CountryCode: c.Country, CountryName: display.English.Regions().Name(region)}
		if c.City != click.Unknown {
			v.VisitLocation.CityName = c.City
		}
	}
	return v
}

func (q *request) linkVisits() error {
	l, err := q.link()
	if err != nil {
		return err
	}
	return q.listVisits(stats.ClickFilter{Link: l.ID})
}

func (q *request) tagVisits() error {
	if err := q.needTag(q.subject); err != nil {
		return err
	}
	return q.listVisits(stats.ClickFilter{Tag: q.subject, Domain: q.domainFilter()})
}

func (q *request) domainVisits() error {
	domain := q.domain(q.subject)
	if err := q.needDomain(domain); err != nil {
		return err
	}
	return q.listVisits(stats.ClickFilter{Domain: q.Host(domain)})
}

func (q *request) allVisits() error { return q.listVisits(stats.ClickFilter{Domain: q.domainFilter()}) }

func (q *request) listVisits(f stats.ClickFilter) error {
	p := q.query.page(everything)
	f.From, f.To = q.query.period()
	// In Shlink the parameter needs no value.
	f.ExcludeBots = q.query.flag("excludeBots") || q.query.text("excludeBots") == input.Set("")
	if err := q.query.err(); err != nil {
		return err
	}
	found, err := q.app.Stats.Clicks(q.ctx, q.Actor, f, p.offset(), int(min(p.size, stats.MaxClicks)))
	if err != nil {
		return err
	}
	if min(p.size, found.Total-int64(p.offset())) > stats.MaxClicks {
		return fault.Invalid("itemsPerPage", "An answer has at most %d visits. Ask for them in pages.", stats.MaxClicks)
	}
	return answerIn(q, "visits", pageOf(p, found.Clicks, found.Total, visitOf))
}
