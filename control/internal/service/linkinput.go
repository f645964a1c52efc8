package service

import (
	"context"
	"time"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/link"
)

// LinkInput is a new link, or the changes to one.
type LinkInput struct {
	URL Field[string]
	// Alias is the key. When it is empty, a new link gets a generated key and an edited one keeps its own.
	Alias  string
	Title  Field[string]
	Tags   Field[[]string]
	Expiry Expiry

	// The options, which need an account.
	Domain       Field[string]
	StartsAt     Field[time.Time]
	MaxVisits    Field[int64]
	Password     Field[string]
	FallbackURL  Field[string]
	ForwardQuery Field[bool]
	Rules        Field[[]link.Rule]
	Variants     Field[[]link.Variant]
	Disabled     Field[bool]
	// Blocked is for administrators.
	Blocked Field[bool]

	// IfMatch is the condition of an edit.
	IfMatch IfMatch
}

func ownerOfLink(l *link.Link) owner { return owner{l.Workspace, l.ManageHash} }

// applyInput returns l with the input applied and checked, in its stored form.
func (s *Service) applyInput(ctx context.Context, t *sites, actor Actor, l link.Link, in LinkInput, now time.Time) (_ link.Link, err error) {
	kept := l.Destinations()
	if in.URL.applyTo(&l.URL); l.URL == "" {
		return l, fault.Invalid("url", "Give the URL to shorten.").OnPages("Give the address that the link leads to.")
	}
	in.Title.applyTo(&l.Title)
	in.Tags.applyTo(&l.Tags)
	if err := in.applyOptions(actor, &l); err != nil {
		return l, err
	}
	if in.Alias != "" && in.Alias != l.Key {
		l.KeyChosen = true
		if l.Key, err = link.ParseAlias(in.Alias); err != nil {
			return l, err
		}
	}
	if in.Domain.Set && in.Domain.Value != l.Domain {
		if l.Domain, err = s.ownDomain(ctx, t, l.Workspace, in.Domain.Value); err != nil {
			return l, err
		}
	}
	if l.ExpiresAt, err = s.expiresAt(in.Expiry, ownerOfLink(&l), l.CreatedAt, now, l.ExpiresAt); err != nil {
		return l, err
	}
	if err := l.CleanEdit(kept, t.allow); err != nil {
		return l, err
	}
	if in.Password.Set {
		l.PasswordHash, err = s.hashLinkPassword(ctx, in.Password.Value)
	}
	return l, err
}

func (in *LinkInput) applyOptions(actor Actor, l *link.Link) error {
	if field := in.firstOption(); field != "" && l.Workspace == "" {
		return fault.New(fault.Forbidden, "The option %s needs an account. Log in, or claim the link first.", field).On(field)
	}
	if in.Blocked.Set && in.Blocked.Value != l.Blocked && !actor.Admin() {
		return fault.New(fault.Forbidden, "Only an administrator can block or unblock a link.").On("blocked")
	}
	if year := in.StartsAt.Value.UTC().Year(); year < 1 || year > lastYear {
		return fault.Invalid("starts_at", "The start must be before the year %d.", lastYear+1)
	}
	in.StartsAt.applyTo(&l.StartsAt)
	in.MaxVisits.applyTo(&l.MaxVisits)
	in.FallbackURL.applyTo(&l.FallbackURL)
	in.ForwardQuery.applyTo(&l.ForwardQuery)
	in.Rules.applyTo(&l.Rules)
	in.Variants.applyTo(&l.Variants)
	in.Disabled.applyTo(&l.Disabled)
	if in.Blocked.Set && in.Blocked.Value != l.Blocked {
		l.SetBlock(link.DirectBlock, in.Blocked.Value)
	}
	return nil
}

// firstOption names an option that the input turns on, or returns "".
func (in *LinkInput) firstOption() string {
	for _, option := range []struct {
		field string
		on    bool
	}{
		{"domain", in.Domain.Value != ""},
		{"starts_at", !in.StartsAt.Value.IsZero()},
		{"max_visits", in.MaxVisits.Value != 0},
		{"password", in.Password.Value != ""},
		{"fallback_url", in.FallbackURL.Value != ""},
		{"forward_query", in.ForwardQuery.Value},
		{"rules", len(in.Rules.Value) > 0},
		{"variants", len(in.Variants.Value) > 0},
		{"disabled", in.Disabled.Value},
	} {
		if option.on {
			return option.field
		}
	}
	return ""
}

// longestPassword is in characters, for links and accounts alike.
const longestPassword = 256

func (s *Service) hashLinkPassword(ctx context.Context, password string) (string, error) {
	switch {
	case password == "":
		return "", nil
	case utf8.RuneCountInString(password) > longestPassword:
		return "", fault.Invalid("password", "A password has at most %d characters.", longestPassword)
	}
	return s.passwords.Hash(ctx, password)
}
