// Package app wires control's features together. The JSON API and the pages call the same services,
// which know no HTTP. An error that may be shown to a user is a fault.Error.
package app

import (
	"context"
	"log/slog"
	"time"

	"waypost/control/internal/abuse"
	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/links"
	"waypost/control/internal/once"
	"waypost/control/internal/polls"
	"waypost/control/internal/release"
	"waypost/control/internal/stats"
	"waypost/control/internal/tickets"
	"waypost/control/internal/transfer"
	"waypost/control/internal/workspaces"
	"waypost/shared/store"
)

// App is safe for concurrent use, and any number may share one set of stores.
type App struct {
	*config.Settings
	Abuse      *abuse.Service
	Access     *access.Service
	Accounts   *accounts.Service
	Domains    *domains.Service
	Links      *links.Service
	Polls      *polls.Service
	Release    *release.Service
	Stats      *stats.Service
	Tickets    *tickets.Service
	Transfer   *transfer.Service
	Workspaces *workspaces.Service
	// Answers lets the pages answer a form that arrives twice as they did the first time.
	Answers once.Answers
}

// New returns the features of one installation.
func New(settings config.Settings, stores store.Stores, log *slog.Logger) *App {
	settings.Clock, settings.Log = time.Now, log
	a := &App{Settings: &settings, Answers: once.New(stores.Answers, settings.Secret)}
	edges := edgecache.New(stores.Cache, log)
	a.Access = access.New(a.Settings, stores)
	a.Tickets = tickets.New(a.Settings, stores, a.Access)
	a.Domains = domains.New(a.Settings, stores, a.Access, edges)
	a.Links = links.New(a.Settings, stores, a.Access, edges, a.Domains)
	a.Polls = polls.New(a.Settings, stores, a.Access, edges)
	a.Release = release.New(a.Settings, stores, a.Polls)
	a.Stats = stats.New(a.Settings, stores, a.Links)
	a.Transfer = transfer.New(a.Settings, stores, a.Domains, a.Links)
	a.Workspaces = workspaces.New(a.Settings, stores, a.Access, a.Tickets, a.Domains, a.Links, a.Polls)
	a.Abuse = abuse.New(a.Settings, stores, a.Access, a.Domains, a.Links, a.Polls, a.Workspaces)
	a.Accounts = accounts.New(a.Settings, stores, a.Access, a.Tickets, a.Workspaces, a.Abuse)
	return a
}

// Job is upkeep that is repeated in the background. Every control runs every job, so each is safe to run twice at once.
type Job struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

// Jobs lists all upkeep.
func (a *App) Jobs() []Job {
	return []Job{
		{"release_keys", 10 * time.Minute, a.Release.Keys},
		{"expire_tickets", 10 * time.Minute, a.Tickets.DeleteExpired},
		{"find_former_domains", time.Hour, a.Domains.FindFormer},
		{"expire_clicks", time.Hour, a.Stats.ExpireClicks},
		{"archive_visits", 2 * time.Second, a.Links.ArchiveVisits},
		{"archive_tallies", 2 * time.Second, a.Polls.ArchiveTallies},
	}
}
