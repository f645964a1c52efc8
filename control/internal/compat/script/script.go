// Package script holds what the APIs of other shorteners share: the script that calls, its domain, and PHP's way of reading a request.
package script

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/record"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// Caller is a script with an API key.
type Caller struct {
	access.Actor
	// Home is the domain of the keys that the script names without one.
	Home string

	app *app.App
	// ownLifetime says that the workspace has chosen a default lifetime.
	ownLifetime bool
}

// Authenticate accepts only an API key. A session's token has more rights, and must not be made to travel in a query.
func Authenticate(features *app.App, r *http.Request, key string) (Caller, error) {
	if !strings.HasPrefix(key, access.APIKeyPrefix+"_") {
		return Caller{}, fault.New(fault.Unauthorized, "This is not an API key.")
	}
	ctx := r.Context()
	actor, err := features.Access.Authenticate(ctx, access.Credentials{Address: caller.Of(r).Address, UserAgent: r.UserAgent(), Token: key})
	if err != nil {
		return Caller{}, err
	}
	hosts, err := features.Domains.Hosts(ctx)
	if err != nil {
		return Caller{}, err
	}
	defaults, err := features.Links.DefaultsOf(ctx, actor.Workspace)
	if err != nil {
		return Caller{}, err
	}
	c := Caller{Actor: actor, Home: defaults.Domain, app: features, ownLifetime: defaults.OwnLifetime}
	// A server that moved here as a custom domain is still called by that name.
	if called := hosts.DomainOf(r.Host); called != "" {
		if _, err := features.Domains.OwnedBy(ctx, hosts, actor.Workspace, called); err == nil {
			c.Home = called
		} else if !fault.Is(err, fault.InvalidRequest) {
			return Caller{}, err
		}
	}
	return c, nil
}

// Domain returns a domain as it is stored, for a host that may have the base URL's port. What is no host stays as typed, and so matches nothing.
func (c Caller) Domain(typed string) string {
	if typed == "" {
		return c.Home
	}
	base := c.app.BaseURL
	host := domains.NormalizeHost(strings.TrimSuffix(typed, ":"+base.Port()))
	if strings.EqualFold(typed, base.Host) || host != "" && host == domains.NormalizeHost(base.Hostname()) {
		return ""
	}
	return cmp.Or(host, typed)
}

// Host is the reverse of Domain.
func (c Caller) Host(domain string) string { return cmp.Or(domain, c.app.BaseURL.Host) }

// Link returns the caller's link that has exactly this name.
func (c Caller) Link(ctx context.Context, name link.Name) (links.Link, error) {
	holder, err := c.app.Links.Resolve(ctx, name)
	if err != nil {
		return links.Link{}, err
	}
	if holder.Link == nil || holder.Link.Name != name {
		return links.Link{}, record.NotFound("link")
	}
	return c.app.Links.Get(ctx, c.Actor, holder.Link.ID)
}

// Create makes a link on a domain. Without an expiry it lasts for ever, as the script expects, unless the workspace has chosen a lifetime.
func (c Caller) Create(ctx context.Context, domain string, in links.Input) (links.Link, error) {
	in.Domain = input.Set(domain)
	if !in.Expiry.At.Set && !c.ownLifetime {
		in.Expiry.At = input.Set(time.Time{})
	}
	return c.app.Links.Create(ctx, c.Actor, in)
}
