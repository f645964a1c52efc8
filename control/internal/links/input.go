package links

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/control/internal/access"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// Input is a new link, or the changes to one.
type Input struct {
	URL input.Field[string]
	// Alias is the key. When it is empty, a new link gets a generated key and an edited one keeps its own.
	Alias string
	Title input.Field[string]
	Tags  input.Field[[]string]
	// AddTags and RemoveTags change the tags that the link has then, so they undo nobody else's change.
	AddTags, RemoveTags []string
	Expiry              input.Expiry

	// The options need an account. Of Options, only those listed in Given are applied.
	Domain   input.Field[string]
	Password input.Field[string]
	Options  link.Options
	Given    []linkoption.Option
	// UTMTemplate is the name or the id of a template whose values are written into the destinations.
	UTMTemplate string
	// Blocked is for administrators.
	Blocked input.Field[bool]

	// Reuse asks for an existing link that matches, in place of a new one.
	Reuse bool

	// IfMatch is the condition of an edit.
	IfMatch input.IfMatch
}

func ownerOf(l *link.Link) access.Owner {
	return access.Owner{Workspace: l.Workspace, ManageHash: l.ManageHash}
}

// applyInput returns l with the input applied and checked, in its stored form.
func (s *Service) applyInput(ctx context.Context, t *domains.Hosts, actor access.Actor, l link.Link, in Input, now time.Time) (_ link.Link, err error) {
	was := l
	if in.URL.ApplyTo(&l.URL); l.URL == "" {
		return l, fault.Invalid("url", "Give the URL to shorten.").OnPages("Give the address that the link leads to.")
	}
	in.Title.ApplyTo(&l.Title)
	in.applyTags(&l)
	if err := in.applyOptions(actor, &l); err != nil {
		return l, err
	}
	if err := s.applyUTMTemplate(ctx, &l, in.UTMTemplate); err != nil {
		return l, err
	}
	if err := s.applyName(ctx, t, &l, &in); err != nil {
		return l, err
	}
	if l.ExpiresAt, err = in.Expiry.Resolve(l.ExpiresAt, now, s.access.LatestExpiry(ownerOf(&l), l.CreatedAt)); err != nil {
		return l, err
	}
	if err := t.CleanLink(&l, was.Destinations()); err != nil {
		return l, err
	}
	// A new name is checked with CheckNames, when it is stored.
	if was.URL != "" && l.Name == was.Name {
		if err := s.checkInPlace(ctx, t, &was, &l); err != nil {
			return l, err
		}
	}
	if in.Password.Set {
		l.PasswordHash, err = s.hashPassword(ctx, in.Password.Value)
	}
	return l, err
}

func (in *Input) applyTags(l *link.Link) {
	in.Tags.ApplyTo(&l.Tags)
	l.Tags = slices.DeleteFunc(slices.Concat(l.Tags, in.AddTags), func(tag string) bool {
		return slices.ContainsFunc(in.RemoveTags, func(removed string) bool { return strings.TrimSpace(removed) == tag })
	})
}

func (s *Service) applyName(ctx context.Context, t *domains.Hosts, l *link.Link, in *Input) (err error) {
	was := l.Name
	if in.Domain.Set && in.Domain.Value != l.Domain {
		if l.Domain, err = s.domains.OwnedBy(ctx, t, l.Workspace, in.Domain.Value); err != nil {
			return err
		}
	}
	switch {
	case in.Alias != "" && in.Alias != l.Key:
		l.KeyChosen = true
		l.Key, err = link.AliasRules{Domain: l.Domain, Longest: s.AliasLength, Paths: l.Workspace != ""}.Parse(in.Alias)
	case l.Name != was && l.Key != "":
		err = l.Name.Check() // the new domain may reserve the key
	}
	return err
}

func (in *Input) applyOptions(actor access.Actor, l *link.Link) error {
	if err := ownerOf(l).CheckOption(in.firstOption()); err != nil {
		return err
	}
	if in.Blocked.Set && in.Blocked.Value != l.Blocked {
		if err := actor.NeedAdminToBlock(); err != nil {
			return err
		}
		l.SetBlock(link.DirectBlock, in.Blocked.Value)
	}
	if year := in.Options.StartsAt.UTC().Year(); year < 1 || year > input.LastYear {
		return fault.Invalid("starts_at", "The start must be before the year %d.", input.LastYear+1)
	}
	linkoption.Copy(&l.Options, &in.Options, in.Given...)
	return nil
}

// firstOption names an option that the input turns on, or returns "".
func (in *Input) firstOption() string {
	if in.Domain.Value != "" {
		return "domain"
	}
	if in.UTMTemplate != "" {
		return "utm_template"
	}
	for _, option := range linkoption.All {
		if option.Name == "password_hash" && in.Password.Value != "" {
			return "password"
		}
		if option.IsSet(&in.Options) {
			return option.Name
		}
	}
	return ""
}

func (s *Service) hashPassword(ctx context.Context, password string) (string, error) {
	switch {
	case password == "":
		return "", nil
	case utf8.RuneCountInString(password) > input.MaxPassword:
		return "", fault.Invalid("password", "A password has at most %d characters.", input.MaxPassword)
	}
	return s.access.HashPassword(ctx, password)
}
