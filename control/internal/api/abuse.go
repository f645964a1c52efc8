package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"waypost/control/internal/abuse"
	"waypost/control/internal/access"
	"waypost/shared/link"
)

const abuseTag = "Abuse"

type subjectBody struct {
	Kind         string       `json:"kind" enum:"link,poll,room,deleted"`
	ID           string       `json:"id"`
	ShortURL     string       `json:"short_url"`
	Title        string       `json:"title,omitempty"`
	Destinations []string     `json:"destinations,omitempty"`
	Blocked      bool         `json:"blocked" doc:"It is blocked directly, with an account, or both."`
	Owners       []memberBody `json:"owners" nullable:"false" doc:"The owners of its workspace."`

	BlockedDirectly bool     `json:"blocked_directly,omitempty"`
	BlockedAccounts []string `json:"blocked_accounts,omitempty" doc:"The addresses of the accounts with which it is blocked."`
	BlockedHosts    []string `json:"blocked_hosts,omitempty" doc:"The hosts of its destinations that are blocked."`
	CutOff          bool     `json:"cut_off,omitempty" doc:"Its workspace no longer has its domain."`
}

func bodyOfSubject(s abuse.Subject) subjectBody {
	return subjectBody{
		Kind: cmp.Or(s.Kind, "deleted"), ID: s.ID, ShortURL: s.ShortURL, Title: s.Title,
		Destinations: s.Destinations, Blocked: s.Blocked, Owners: each(s.Owners, bodyOfMember),
		BlockedDirectly: s.BlockedDirectly, BlockedAccounts: s.BlockedAccounts, BlockedHosts: s.BlockedHosts, CutOff: s.CutOff,
	}
}

type (
	reportFields struct {
		Key    string `json:"key" maxLength:"255" doc:"The key of a link, or the id of a poll."`
		Domain string `json:"domain,omitempty" doc:"By default the request's."`
		Reason string `json:"reason" doc:"1 to 1,000 characters."`
	}
	reportBody struct {
		ID        string      `json:"id"`
		Reason    string      `json:"reason"`
		CreatedAt time.Time   `json:"created_at"`
		Subject   subjectBody `json:"subject"`
	}
	blockFields struct {
		Blocked bool `json:"blocked" doc:"Sets or lifts its direct block. A block of its owner's account or of a host stays."`
	}
	lookUp struct {
		URL string `query:"url" required:"true" doc:"The short URL."`
	}
)

func (a *API) reportRoutes() {
	route(a, operation{route: "POST /api/v1/reports", id: "report", tag: abuseTag, summary: "Report a link or a poll", auth: public},
		func(ctx context.Context, actor access.Actor, in *request[reportFields]) (*nothing, error) {
			host := exchangeOf(ctx).Host()
			// Any host that reaches this server means the default domain, but another shortener's does not.
			if named := in.Body.Domain; named != "" && named != host {
				if err := a.app.Domains.Check(ctx, named); err != nil {
					return nil, err
				}
				host = named
			}
			return nil, a.app.Abuse.Report(ctx, actor, host, in.Body.Key, in.Body.Reason)
		})
	route(a, operation{route: "GET /api/v1/admin/reports", id: "listReports", tag: abuseTag, summary: "List the reports, oldest first", about: forAdmins},
		listsPage(a.app.Abuse.Reports, func(r abuse.Report) reportBody {
			return reportBody{r.ID, r.Reason, r.CreatedAt, bodyOfSubject(r.Subject)}
		}))
	route(a, operation{route: "DELETE /api/v1/admin/reports/{id}", id: "dismissReport", tag: abuseTag, summary: "Take a report off the queue", about: forAdmins},
		onID(a.app.Abuse.DismissReport))
	route(a, operation{route: "GET /api/v1/admin/lookup", id: "lookUp", tag: abuseTag, summary: "Find anyone's link or poll by its short URL", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *lookUp) (*reply[subjectBody], error) {
			subject, err := a.app.Abuse.LookUp(ctx, actor, in.URL)
			return answer(bodyOfSubject(subject), err)
		})
}

type (
	hostFields struct {
		Host   string `json:"host" doc:"Its subdomains are blocked too."`
		Reason string `json:"reason,omitempty"`
	}
	blockedHostBody link.BlockedHost
)

func (a *API) blockRoutes() {
	route(a, operation{route: "PATCH /api/v1/admin/links/{id}", id: "blockLink", tag: abuseTag, summary: "Block or unblock anyone's link", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *requestOn[blockFields]) (*nothing, error) {
			return nil, a.app.Links.Block(ctx, actor, in.ID, in.Body.Blocked)
		})
	route(a, operation{route: "PATCH /api/v1/admin/polls/{id}", id: "blockPoll", tag: abuseTag, summary: "Block or unblock anyone's poll", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *requestOn[blockFields]) (*nothing, error) {
			return nil, a.app.Polls.Block(ctx, actor, in.ID, in.Body.Blocked)
		})
	route(a, operation{route: "PATCH /api/v1/admin/rooms/{id}", id: "blockRoom", tag: abuseTag, summary: "Block or unblock anyone's room, with its questions", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *requestOn[blockFields]) (*nothing, error) {
			return nil, a.app.Rooms.Block(ctx, actor, in.ID, in.Body.Blocked)
		})
	route(a, operation{route: "GET /api/v1/admin/blocked-hosts", id: "listBlockedHosts", tag: abuseTag, summary: "List the blocked hosts", about: forAdmins},
		listsPage(a.app.Abuse.BlockedHosts, func(h link.BlockedHost) blockedHostBody { return blockedHostBody(h) }))
	route(a, operation{
		route: "POST /api/v1/admin/blocked-hosts", id: "blockHost", tag: abuseTag, summary: "Block a destination host", status: http.StatusCreated,
		about: forAdmins + " It holds for rules, variants and fallbacks, and for the links that exist.",
	}, func(ctx context.Context, actor access.Actor, in *request[hostFields]) (*reply[blockedHostBody], error) {
		host, err := a.app.Abuse.BlockHost(ctx, actor, in.Body.Host, in.Body.Reason)
		return answer(blockedHostBody(host), err)
	})
	route(a, operation{route: "DELETE /api/v1/admin/blocked-hosts/{host}", id: "unblockHost", tag: abuseTag, summary: "Unblock a destination host", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *ByHost) (*nothing, error) {
			return nil, a.app.Abuse.UnblockHost(ctx, actor, in.Host)
		})
}
