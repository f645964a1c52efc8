package link

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"waypost/shared/click"
	"waypost/shared/fault"
)

// Limits of a link's options.
const (
	MaxRules    = 20
	MaxVariants = 10
	MaxWeight   = 1_000_000
)

// Options are what a link can do beyond a plain redirect. The API, the link form, import and export find them by
// reflection. One with an about tag, which describes it in the API, is set by the link's owner under its JSON name.
// Every field is omitted from JSON when empty, and the order is part of the export format.
type Options struct {
	StartsAt     time.Time `json:"starts_at,omitzero" about:"The link is 404 before then."`
	MaxVisits    int64     `json:"max_visits,omitempty" about:"Exactly this many redirects, then 410."`
	PasswordHash string    `json:"password_hash,omitempty"`
	FallbackURL  string    `json:"fallback_url,omitempty" about:"Where an expired or used-up link leads."`
	ForwardQuery bool      `json:"forward_query,omitempty" about:"Add the visitor's query to the destination's."`
	Rules        []Rule    `json:"rules,omitempty" about:"Up to 20. The first rule whose conditions all hold wins."`
	Variants     []Variant `json:"variants,omitempty" about:"Up to 10. A split test among the visitors whom no rule matched."`
	Disabled     bool      `json:"disabled,omitempty" about:"The link answers 410."`
	// Blocked is an administrator's decision, which the owner cannot undo.
	Blocked bool `json:"blocked,omitempty"`

	ForwardPath    bool  `json:"forward_path,omitempty" about:"Add what follows the key in the visitor's path to the destination's path."`
	RedirectStatus int64 `json:"redirect_status,omitempty" about:"301, 302 (the default), 307 or 308. Browsers remember 301 and 308, so clicks and edits can be missed."`

	Card             Card `json:"card,omitzero" about:"What chat apps show in place of the destination's own title, description and picture. It is replaced as a whole."`
	TrackConversions bool `json:"track_conversions,omitempty" about:"Add wp_id=CLICK_ID to the destination, with which its server can report a conversion."`
}

// Plain reports whether no option is set. The edge redirects a plain link without looking at its options.
func (o *Options) Plain() bool {
	options := reflect.ValueOf(o).Elem()
	for i := range options.NumField() {
		if f := options.Field(i); !f.IsZero() && (f.Kind() != reflect.Slice || f.Len() > 0) {
			return false
		}
	}
	return true
}

// cleanOptions checks the options, apart from their URLs, and puts them in their stored form.
func (o *Options) cleanOptions(expiresAt time.Time) (err error) {
	if o.Rules, err = cleanRules(o.Rules); err != nil {
		return err
	}
	if o.Variants, err = cleanVariants(o.Variants); err != nil {
		return err
	}
	if err := o.Card.clean(); err != nil {
		return err
	}
	if o.MaxVisits < 0 {
		return fault.Invalid("max_visits", "The number of visits must be 1 or more.")
	}
	if !slices.Contains([]int64{0, 301, 302, 307, 308}, o.RedirectStatus) {
		return fault.Invalid("redirect_status", "The status of a redirect is 301, 302, 307 or 308.")
	}
	if !o.StartsAt.IsZero() && !expiresAt.IsZero() && !o.StartsAt.Before(expiresAt) {
		return fault.Invalid("starts_at", "The link must start before it expires.")
	}
	o.StartsAt = Stored(o.StartsAt)
	return nil
}

// urlField is a field that holds a destination, under the name that errors give it.
type urlField struct {
	name string
	url  *string
}

// urlFields lists the URLs that are validated, and checked against the blocked hosts.
func (l *Link) urlFields() []urlField {
	fields := []urlField{{"url", &l.URL}}
	if l.FallbackURL != "" {
		fields = append(fields, urlField{"fallback_url", &l.FallbackURL})
	}
	for i := range l.Rules {
		fields = append(fields, urlField{fmt.Sprintf("rules[%d].url", i), &l.Rules[i].URL})
	}
	for i := range l.Variants {
		fields = append(fields, urlField{fmt.Sprintf("variants[%d].url", i), &l.Variants[i].URL})
	}
	if l.Card.ImageURL != "" {
		fields = append(fields, urlField{cardImageField, &l.Card.ImageURL})
	}
	return fields
}

// Rule sends the visitors who meet all its conditions to a URL of their own.
type Rule struct {
	Countries []string `json:"countries,omitempty"`
	Systems   []string `json:"systems,omitempty"`
	Devices   []string `json:"devices,omitempty"`
	Languages []string `json:"languages,omitempty"`
	URL       string   `json:"url"`
}

// Variant is one arm of a split test.
type Variant struct {
	URL    string `json:"url"`
	Weight int    `json:"weight,omitempty"`
}

// Visitor is what rules can ask about. Language is the preferred one, such as "de" or "pt-BR".
type Visitor struct {
	Country, System, Device, Language string
}

// Matches reports whether the visitor meets every condition. A rule for "de" also takes "de-AT".
func (r *Rule) Matches(v Visitor) bool {
	allows := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	base, _, _ := strings.Cut(v.Language, "-")
	return allows(r.Countries, v.Country) && allows(r.Systems, v.System) && allows(r.Devices, v.Device) &&
		(allows(r.Languages, v.Language) || allows(r.Languages, base))
}

// PickVariant returns the index of the variant that a visitor's stable hash falls on.
func PickVariant(variants []Variant, draw uint64) int {
	var total uint64
	for _, v := range variants {
		total += uint64(v.Weight)
	}
	left := int(draw % max(total, 1))
	for i, v := range variants {
		if left -= v.Weight; left < 0 {
			return i
		}
	}
	return 0
}

// cleanRules checks the rules' conditions and returns them spelled as clicks spell them.
func cleanRules(rules []Rule) ([]Rule, error) {
	if len(rules) > MaxRules {
		return nil, fault.Invalid("rules", "A link has at most %d rules.", MaxRules)
	}
	rules = slices.Clone(rules)
	for i := range rules {
		r := &rules[i]
		if len(r.Countries)+len(r.Systems)+len(r.Devices)+len(r.Languages) == 0 {
			return nil, fault.Invalid(fmt.Sprintf("rules[%d]", i), "A rule needs a country, system, device or language to match.")
		}
		for _, c := range []struct {
			name, hint string
			values     *[]string
			spell      func(string) (string, bool)
		}{
			{"countries", "a two-letter country code such as DE", &r.Countries, spellCountry},
			{"systems", "one of " + strings.Join(click.Systems(), ", "), &r.Systems, spellAmong(click.Systems())},
			{"devices", "one of " + strings.Join(click.Devices(), ", "), &r.Devices, spellAmong(click.Devices())},
			{"languages", "a language code such as de or pt-BR", &r.Languages, SpellLanguage},
		} {
			var spelled []string
			for _, typed := range *c.values {
				value, ok := c.spell(strings.TrimSpace(typed))
				if !ok {
					return nil, fault.Invalid(fmt.Sprintf("rules[%d].%s", i, c.name), "%.40q is not %s.", typed, c.hint)
				}
				if !slices.Contains(spelled, value) {
					spelled = append(spelled, value)
				}
			}
			*c.values = spelled
		}
	}
	return rules, nil
}

// cleanVariants checks the weights, and gives 1 where none is given.
func cleanVariants(variants []Variant) ([]Variant, error) {
	if len(variants) > MaxVariants {
		return nil, fault.Invalid("variants", "A link has at most %d variants.", MaxVariants)
	}
	variants = slices.Clone(variants)
	for i, v := range variants {
		if v.Weight < 0 || v.Weight > MaxWeight {
			return nil, fault.Invalid(fmt.Sprintf("variants[%d].weight", i), "A weight is a whole number from 1 to %d.", MaxWeight)
		}
		variants[i].Weight = max(v.Weight, 1)
	}
	return variants, nil
}

func spellCountry(typed string) (string, bool) {
	region, err := language.ParseRegion(typed)
	region = region.Canonicalize()
	return region.String(), err == nil && region.IsCountry()
}

// SpellLanguage returns a language tag as rules hold it: the language, and the region if one is given.
func SpellLanguage(typed string) (string, bool) {
	tag, err := language.Parse(typed)
	base, _, region := tag.Raw()
	if err != nil || base == (language.Base{}) {
		return "", false
	}
	if region == (language.Region{}) {
		return base.String(), true
	}
	return base.String() + "-" + region.String(), true
}

func spellAmong(names []string) func(string) (string, bool) {
	return func(typed string) (string, bool) {
		for _, name := range names {
			if strings.EqualFold(name, typed) {
				return name, true
			}
		}
		return "", false
	}
}
