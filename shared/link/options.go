package link

import (
	"fmt"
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

// Options are what a link can do beyond a plain redirect.
type Options struct {
	StartsAt     time.Time `json:"starts_at,omitzero"`
	MaxVisits    int64     `json:"max_visits,omitempty"`
	PasswordHash string    `json:"password_hash,omitempty"`
	FallbackURL  string    `json:"fallback_url,omitempty"`
	ForwardQuery bool      `json:"forward_query,omitempty"`
	Rules        []Rule    `json:"rules,omitempty"`
	Variants     []Variant `json:"variants,omitempty"`
	Disabled     bool      `json:"disabled,omitempty"`
	// Blocked is an administrator's decision, which the owner cannot undo.
	Blocked bool `json:"blocked,omitempty"`
}

// Plain reports whether no option is set.
func (o *Options) Plain() bool {
	return o.StartsAt.IsZero() && o.MaxVisits == 0 && o.PasswordHash == "" && o.FallbackURL == "" &&
		!o.ForwardQuery && len(o.Rules) == 0 && len(o.Variants) == 0 && !o.Disabled && !o.Blocked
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

// PickVariant returns the index of the variant that a visitor's steady random number falls on.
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
