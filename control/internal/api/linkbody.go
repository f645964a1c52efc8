package api

import (
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// linkFields is a new link, or the changes to one.
type linkFields struct {
	URL       optional[string]    `json:"url,omitzero" doc:"The destination: http or https, up to 8,192 bytes. A new link needs it."`
	Alias     string              `json:"alias,omitempty" doc:"The key: 1 to 16 letters, digits, - or _. Without it a new link gets a generated key."`
	Title     optional[string]    `json:"title,omitzero"`
	Tags      optional[[]string]  `json:"tags,omitzero" doc:"Up to 20."`
	ExpiresAt optional[time.Time] `json:"expires_at,omitzero" doc:"null is never."`
	ExpiresIn string              `json:"expires_in,omitempty" doc:"In place of expires_at: a number and s, m, h or d, such as 30d."`

	Domain       optional[string]         `json:"domain,omitzero" doc:"One of the workspace's domains."`
	StartsAt     optional[time.Time]      `json:"starts_at,omitzero" doc:"The link is 404 before then."`
	MaxVisits    optional[*int64]         `json:"max_visits,omitzero" doc:"Exactly this many redirects, then 410."`
	Password     optional[string]         `json:"password,omitzero" doc:"Visitors are asked for it first."`
	FallbackURL  optional[string]         `json:"fallback_url,omitzero" doc:"Where an expired or used-up link leads."`
	ForwardQuery optional[bool]           `json:"forward_query,omitzero" doc:"Add the visitor's query to the destination's."`
	Rules        optional[[]link.Rule]    `json:"rules,omitzero" doc:"Up to 20. The first rule whose conditions all hold wins."`
	Variants     optional[[]link.Variant] `json:"variants,omitzero" doc:"Up to 10. A split test among the visitors whom no rule matched."`
	Disabled     optional[bool]           `json:"disabled,omitzero" doc:"The link answers 410."`
	Blocked      optional[bool]           `json:"blocked,omitzero" doc:"For administrators: the link answers 410 and has no fallback."`
}

func (f *linkFields) input() (links.Input, error) {
	in := links.Input{
		URL: f.URL.Field, Alias: f.Alias, Title: f.Title.Field, Tags: f.Tags.Field,
		Expiry: input.Expiry{At: f.ExpiresAt.Field, In: f.ExpiresIn},
		Domain: f.Domain.Field, StartsAt: f.StartsAt.Field, Password: f.Password.Field, FallbackURL: f.FallbackURL.Field,
		ForwardQuery: f.ForwardQuery.Field, Rules: f.Rules.Field, Variants: f.Variants.Field, Disabled: f.Disabled.Field, Blocked: f.Blocked.Field,
	}
	in.MaxVisits.Set = f.MaxVisits.Set
	if visits := f.MaxVisits.Value; visits != nil {
		// To the service 0 is no limit, which is the opposite of what someone who sends 0 means.
		if *visits < 1 {
			return in, fault.Invalid("max_visits", "The number of visits must be 1 or more, or null for no limit.")
		}
		in.MaxVisits.Value = *visits
	}
	return in, nil
}

type linkBody struct {
	ID            string     `json:"id"`
	Key           string     `json:"key"`
	ShortURL      string     `json:"short_url"`
	URL           string     `json:"url"`
	Title         string     `json:"title"`
	Tags          []string   `json:"tags" nullable:"false"`
	CreatedAt     time.Time  `json:"created_at"`
	ExpiresAt     *time.Time `json:"expires_at" doc:"null is never."`
	Clicks        int64      `json:"clicks"`
	ClicksUnknown bool       `json:"clicks_unknown,omitempty" doc:"The counts could not be read just now, so clicks and visits_spent are too low."`
	Status        string     `json:"status" enum:"active,scheduled,expired,used_up,disabled,blocked,cut_off"`
	Workspace     string     `json:"workspace,omitempty"`
	ManageToken   string     `json:"manage_token,omitempty" doc:"Given once, when the link is made without an account."`

	Domain       string         `json:"domain,omitempty"`
	StartsAt     time.Time      `json:"starts_at,omitzero"`
	MaxVisits    int64          `json:"max_visits,omitempty"`
	VisitsSpent  int64          `json:"visits_spent,omitempty"`
	HasPassword  bool           `json:"has_password,omitempty"`
	FallbackURL  string         `json:"fallback_url,omitempty"`
	ForwardQuery bool           `json:"forward_query,omitempty"`
	Rules        []link.Rule    `json:"rules,omitempty"`
	Variants     []link.Variant `json:"variants,omitempty"`
	Disabled     bool           `json:"disabled,omitempty"`
	Blocked      bool           `json:"blocked,omitempty"`
}

func bodyOfLink(l links.Link) linkBody {
	return linkBody{
		ID: l.ID, Key: l.Key, ShortURL: l.ShortURL, URL: l.URL, Title: l.Title, Tags: append([]string{}, l.Tags...),
		CreatedAt: l.CreatedAt, ExpiresAt: orNull(l.ExpiresAt), Clicks: l.Clicks, ClicksUnknown: l.ClicksUnknown,
		Status: string(l.Status), Workspace: l.Workspace, ManageToken: l.ManageToken,
		Domain: l.Domain, StartsAt: l.StartsAt, MaxVisits: l.MaxVisits, VisitsSpent: l.VisitsSpent, HasPassword: l.PasswordHash != "",
		FallbackURL: l.FallbackURL, ForwardQuery: l.ForwardQuery, Rules: l.Rules, Variants: l.Variants, Disabled: l.Disabled, Blocked: l.Blocked,
	}
}

func answerLink(l links.Link, err error) (*tagged[linkBody], error) {
	return answerTagged(bodyOfLink(l), l.Revision, err)
}
