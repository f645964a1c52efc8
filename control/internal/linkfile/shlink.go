package linkfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"waypost/shared/click"
	"waypost/shared/link"
)

// shlinkAPIFormat is what the command line sends when it reads a running Shlink: a line that names
// the format, and then one shlinkLine on each line. They hold Shlink's own objects, as its API gives them.
const shlinkAPIFormat = "shlink-api"

var shlinkAPIStart = []byte(`{"format":"` + shlinkAPIFormat + `"}`)

// shlinkLine is a short URL with its rules, or a visit of the short URL before it.
type shlinkLine struct {
	Link  json.RawMessage `json:"link"`
	Rules []shlinkRule    `json:"rules"`
	Visit *struct {
		Date, UserAgent, Referer string
		PotentialBot             bool
		VisitLocation            struct{ CountryCode, CityName string }
	} `json:"visit"`
}

type shlinkRule struct {
	LongURL    string
	Conditions []struct{ Type, MatchValue string }
}

func (r *reader) shlinkAPI(text *bufio.Reader) error {
	r.Format = shlinkAPIFormat
	d := document{reader: r, in: &window{file: text, line: 1}}
	d.decoder = json.NewDecoder(d.in)
	for {
		raw, line, err := d.value()
		switch {
		case d.in.err != nil && !errors.Is(d.in.err, errCutShort):
			return d.in.err
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return d.broken(err)
		}
		if err := d.shlinkLine(line, raw); err != nil {
			return err
		}
	}
}

func (d *document) shlinkLine(line int, raw json.RawMessage) error {
	var l shlinkLine
	err := json.Unmarshal(raw, &l)
	if l.Link != nil {
		var source struct{ Domain, ShortCode string }
		_ = json.Unmarshal(l.Link, &source) // item refuses what is not a link
		d.source, d.rules = &Source{source.Domain, source.ShortCode}, l.Rules
	}
	switch v := l.Visit; {
	case err != nil:
		return d.fail(line, refuse("This is not a link or a visit as Shlink's API gives them."))
	case l.Link != nil:
		return d.item(line, l.Link)
	case v != nil && d.source != nil:
		at, _ := time.Parse(time.RFC3339, v.Date) // a time that cannot be read stays zero
		return d.click(Click{
			Line: line, Source: *d.source, At: at, Agent: v.UserAgent, Referrer: v.Referer,
			Country: v.VisitLocation.CountryCode, City: v.VisitLocation.CityName, Person: !v.PotentialBot,
		})
	}
	return nil
}

// addShlinkRules gives the entry the rules that Waypost can follow, and notes the others.
// A rule is never kept without one of its conditions, which would send more visitors its way.
func addShlinkRules(e *Entry, rules []shlinkRule) {
	for i, theirs := range rules {
		rule, why := theirs.convert()
		if why == "" && len(e.Link.Rules) == link.MaxRules {
			e.Notes = append(e.Notes, fmt.Sprintf("The redirect rules from number %d on were left out: a link has at most %d.", i+1, link.MaxRules))
			return
		}
		if why != "" {
			e.Notes = append(e.Notes, fmt.Sprintf("Redirect rule %d, to %.100q, was left out: %s.", i+1, theirs.LongURL, why))
		} else {
			e.Link.Rules = append(e.Link.Rules, rule)
		}
	}
}

func (s shlinkRule) convert() (rule link.Rule, whyNot string) {
	if len(s.Conditions) == 0 {
		return rule, "it has no condition"
	}
	rule.URL = s.LongURL
	for _, c := range s.Conditions {
		var list *[]string
		values := []string{c.MatchValue}
		switch device := strings.ToLower(c.MatchValue); {
		case c.Type == "language":
			list = &rule.Languages
		case c.Type == "geolocation-country-code":
			list = &rule.Countries
		case c.Type == "device" && device == "mobile":
			list, values = &rule.Devices, []string{"mobile", "tablet"}
		case c.Type == "device" && slices.Contains(click.Devices(), device):
			list = &rule.Devices
		case c.Type == "device":
			list = &rule.Systems
		default:
			return rule, fmt.Sprintf("Waypost has no condition %.40q", c.Type)
		}
		if *list != nil && !slices.Equal(*list, values) {
			return rule, fmt.Sprintf("it has two conditions %q", c.Type)
		}
		*list = values
	}
	// The destination is left for the caller, which knows the allowed ones.
	trial := link.Link{URL: "https://example.com/", Options: link.Options{Rules: []link.Rule{rule}}}
	trial.Rules[0].URL = trial.URL
	if err := trial.Clean(func(link.Destination) error { return nil }); err != nil {
		return rule, strings.TrimSuffix(err.Error(), ".")
	}
	return rule, ""
}
