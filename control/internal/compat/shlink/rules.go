package shlink

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// maxRules bounds the rules that a link's own become, as each combination of their values is one.
const maxRules = 2000

// The types of condition that Waypost's rules have too.
const (
	byCountry  = "geolocation-country-code"
	byLanguage = "language"
	byDevice   = "device"
)

// handheld is what Shlink calls mobile.
var handheld = []string{"mobile", "tablet"}

type ruleList struct {
	DefaultLongURL string `json:"defaultLongUrl"`
	RedirectRules  []rule `json:"redirectRules"`
}

type rule struct {
	LongURL    string      `json:"longUrl"`
	Priority   int         `json:"priority"`
	Conditions []condition `json:"conditions"`
}

type condition struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue string  `json:"matchValue"`
}

func (q *request) listRules() error {
	l, err := q.link()
	if err != nil {
		return err
	}
	return q.answerRules(l)
}

func (q *request) setRules() error {
	l, err := q.link()
	if err != nil {
		return err
	}
	var given []rule
	if json.Unmarshal(q.body.values["redirectRules"], &given) != nil || given == nil {
		return invalid("redirectRules must be a list of rules, each with a longUrl and conditions.", "redirectRules")
	}
	in := links.Input{Given: []linkoption.Option{linkoption.Named("rules")}}
	for _, r := range given {
		own, err := r.own()
		if err != nil {
			return err
		}
		in.Options.Rules = append(in.Options.Rules, own)
	}
	if l, err = q.app.Links.Edit(q.ctx, q.Actor, l.ID, in); fault.Is(err, fault.InvalidRequest) {
		return fault.From(err).On("rules") // also if it is the link's forward_path that a rule does not fit
	} else if err != nil {
		return err
	}
	return q.answerRules(l)
}

// own returns the rule as Waypost has it. The links' service checks its values.
func (r rule) own() (link.Rule, error) {
	own := link.Rule{URL: r.LongURL}
	for _, c := range r.Conditions {
		var target *[]string
		values := []string{c.MatchValue}
		switch {
		case c.Type == byCountry:
			target = &own.Countries
		case c.Type == byLanguage:
			target = &own.Languages
		case c.Type != byDevice:
			return own, invalid(fmt.Sprintf("Waypost has no condition %.40q. It has %s, %s and %s.", c.Type, byDevice, byLanguage, byCountry), "redirectRules")
		case c.MatchValue == "mobile":
			target, values = &own.Devices, handheld
		case slices.Contains(click.Devices(), c.MatchValue):
			target = &own.Devices
		default:
			target = &own.Systems
		}
		// Waypost would take either value, where Shlink wants both.
		if *target != nil {
			return own, invalid(fmt.Sprintf("A rule can have only one such condition of the type %s.", c.Type), "redirectRules")
		}
		*target = values
	}
	return own, nil
}

func (q *request) answerRules(l links.Link) error {
	list := ruleList{DefaultLongURL: l.URL, RedirectRules: []rule{}}
	for _, r := range l.Rules {
		combinations, ok := combine(r, maxRules-len(list.RedirectRules))
		if !ok {
			return fault.New(fault.Conflict, "This link's rules would be more than %d of Shlink's. Read them in Waypost's own API.", maxRules)
		}
		for _, conditions := range combinations {
			list.RedirectRules = append(list.RedirectRules, rule{LongURL: r.URL, Priority: len(list.RedirectRules) + 1, Conditions: conditions})
		}
	}
	return answer(q, list)
}

// combine returns each way to meet a rule, since a condition of Shlink has only one value. It fails if there are more than most.
func combine(r link.Rule, most int) (combinations [][]condition, ok bool) {
	devices := r.Devices
	if slices.Contains(devices, "mobile") {
		devices = slices.DeleteFunc(slices.Clone(devices), func(d string) bool { return d == "tablet" })
	}
	combinations = [][]condition{nil}
	for _, choice := range []struct {
		kind   string
		values []string
	}{{byDevice, r.Systems}, {byDevice, devices}, {byLanguage, r.Languages}, {byCountry, r.Countries}} {
		if len(choice.values) == 0 {
			continue
		}
		if len(combinations)*len(choice.values) > most {
			return nil, false
		}
		var longer [][]condition
		for _, conditions := range combinations {
			for _, value := range choice.values {
				if choice.kind == byDevice {
					value = strings.ToLower(value)
				}
				longer = append(longer, append(slices.Clip(conditions), condition{Type: choice.kind, MatchValue: value}))
			}
		}
		combinations = longer
	}
	return combinations, true
}
