// Package app wires control's features together. The JSON API and the pages call the same services,
// which know no HTTP. An error that may be shown to a user is a fault.Error.
package app

import (
	"log/slog"
	"time"

	"waypost/control/internal/abuse"
	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/aliases"
	"waypost/control/internal/audit"
	"waypost/control/internal/certificates"
	"waypost/control/internal/config"
	"waypost/control/internal/conversions"
	"waypost/control/internal/domains"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/jobs"
	"waypost/control/internal/links"
	"waypost/control/internal/logins"
	"waypost/control/internal/mail"
	"waypost/control/internal/misses"
	"waypost/control/internal/once"
	"waypost/control/internal/polls"
	"waypost/control/internal/release"
	"waypost/control/internal/rooms"
	"waypost/control/internal/secondfactor"
	"waypost/control/internal/shares"
	"waypost/control/internal/sso"
	"waypost/control/internal/stats"
	"waypost/control/internal/tickets"
	"waypost/control/internal/transfer"
	"waypost/control/internal/webhooks"
	"waypost/control/internal/workspaces"
	"waypost/shared/store"
)

// App is safe for concurrent use, and any number may share one set of stores.
type App struct {
	*config.Settings
	Abuse        *abuse.Service
	Access       *access.Service
	Accounts     *accounts.Service
	Aliases      *aliases.Service
	Audit        *audit.Service
	Certificates *certificates.Service
	Conversions  *conversions.Service
	Domains      *domains.Service
	Jobs         *jobs.Queue
	Links        *links.Service
	Logins       *logins.Service
	Mail         *mail.Service
	Misses       *misses.Service
	Polls        *polls.Service
	Release      *release.Service
	Rooms        *rooms.Service
	SecondFactor *secondfactor.Service
	Shares       *shares.Service
	SSO          *sso.Service
	Stats        *stats.Service
	Tickets      *tickets.Service
	Transfer     *transfer.Service
	Webhooks     *webhooks.Service
	Workspaces   *workspaces.Service
	// Answers lets the pages answer a form that arrives twice as they did the first time.
	Answers once.Answers
}

// New returns the features of one installation.
func New(settings config.Settings, stores store.Stores, log *slog.Logger) *App {
	settings.Clock, settings.Log = time.Now, log
	a := &App{Settings: &settings, Answers: once.New(stores.Answers, settings.Secret)}
	edges := edgecache.New(stores.Cache, log)
	a.Audit = audit.New(a.Settings, stores)
	a.Jobs = jobs.New(stores.Jobs, a.Audit, a.Now, log)
	a.Access = access.New(a.Settings, stores)
	a.SecondFactor = secondfactor.New(a.Settings, stores, a.Access, a.Audit)
	a.Logins = logins.New(a.Settings, stores, a.Access, a.Audit, a.SecondFactor)
	a.Mail = mail.New(a.Settings, stores, a.Jobs)
	a.Tickets = tickets.New(a.Settings, stores, a.Access, a.Audit, a.Mail)
	a.Domains = domains.New(a.Settings, stores, a.Access, a.Audit, edges)
	a.Certificates = certificates.New(a.Settings, stores, a.Domains)
	a.Release = release.New(a.Settings, stores, a.Jobs, edges)
	a.Links = links.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, edges, a.Domains, a.Release)
	a.Aliases = aliases.New(a.Settings, stores, edges, a.Domains, a.Links, a.Release)
	a.Polls = polls.New(a.Settings, stores, a.Access, a.Audit, edges, a.Release, a.Aliases)
	a.Rooms = rooms.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, edges, a.Aliases, a.Polls, a.Release)
	a.Webhooks = webhooks.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, a.Links, a.Polls)
	a.Misses = misses.New(a.Settings, stores, a.Access, a.Audit, a.Domains, a.Links)
	a.Stats = stats.New(a.Settings, stores, a.Links)
	a.Conversions = conversions.New(a.Settings, stores, a.Links, a.Stats, a.Webhooks)
	a.Shares = shares.New(a.Settings, stores, a.Access, a.Audit, a.Links, a.Stats)
	a.Transfer = transfer.New(a.Settings, stores, a.Audit, a.Domains, a.Links)
	a.Workspaces = workspaces.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, a.Tickets, a.Domains, a.Links, a.Polls, a.Rooms, a.Webhooks)
	a.Abuse = abuse.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, a.Mail, a.Domains, a.Links, a.Polls, a.Rooms, a.Workspaces)
	a.Accounts = accounts.New(a.Settings, stores, a.Jobs, a.Access, a.Audit, a.Mail, a.Tickets, a.Workspaces, a.Logins, a.Abuse)
	a.SSO = sso.New(a.Settings, stores, a.Access, a.Audit, a.Accounts, a.Logins)

	a.Jobs.Every(10*time.Minute, "release_keys", a.Release.FindDue)
	a.Jobs.Every(10*time.Minute, "expire_tickets", a.Tickets.DeleteExpired)
	a.Jobs.Every(time.Hour, "expire_shares", a.Shares.DeleteExpired)
	a.Jobs.Every(time.Hour, "find_former_domains", a.Domains.FindFormer)
	a.Jobs.Every(time.Hour, "expire_clicks", a.Stats.ExpireClicks)
	a.Jobs.Every(time.Hour, "expire_audit_entries", a.Audit.Expire)
	a.Jobs.Every(time.Minute, "roll_up_clicks", a.Stats.RollUp)
	a.Jobs.Every(2*time.Second, "archive_visits", a.Links.ArchiveVisits)
	a.Jobs.Every(2*time.Second, "archive_tallies", a.Polls.ArchiveTallies)
	return a
}
