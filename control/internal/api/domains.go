package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/domains"
	"waypost/shared/link"
)

// ByHost is the host name in a route's path.
type ByHost struct {
	Host string `path:"host"`
}

type domainBody struct {
	Host        string   `json:"host"`
	Workspace   string   `json:"workspace" doc:"Its owner. It is empty for a shared domain whose owner was deleted."`
	SharedWith  []string `json:"shared_with,omitempty" doc:"The other workspaces that may have links on it."`
	RootURL     string   `json:"root_url,omitempty"`
	NotFoundURL string   `json:"not_found_url,omitempty"`
	link.DomainFiles
	CreatedAt time.Time `json:"created_at"`
	Blocked   bool      `json:"blocked,omitempty" doc:"It is blocked with an account. Its root and unknown keys lead nowhere until that is unblocked."`
}

func bodyOfDomain(d link.Domain) domainBody {
	return domainBody{
		Host: d.Host, Workspace: d.Workspace, SharedWith: d.SharedWith, RootURL: d.RootURL, NotFoundURL: d.NotFoundURL,
		DomainFiles: d.DomainFiles, CreatedAt: d.CreatedAt, Blocked: d.Block != nil,
	}
}

type (
	newDomain struct {
		Host      string `json:"host" doc:"Such as go.example.com."`
		Workspace string `json:"workspace,omitempty" doc:"The id of the workspace that gets it; by default yours."`
	}
	domainFields struct {
		RootURL     optional[string] `json:"root_url,omitzero" doc:"Where / leads."`
		NotFoundURL optional[string] `json:"not_found_url,omitzero" doc:"Where unknown keys lead."`

		AppleAppSiteAssociation optional[string] `json:"apple_app_site_association,omitzero" doc:"The text of /.well-known/apple-app-site-association: JSON, up to 16 KiB."`
		AssetLinks              optional[string] `json:"assetlinks_json,omitzero" doc:"The text of /.well-known/assetlinks.json: JSON, up to 16 KiB."`
		Robots                  optional[string] `json:"robots_txt,omitzero" doc:"The text of /robots.txt, up to 16 KiB."`

		SharedWith optional[[]string] `json:"shared_with,omitzero" doc:"For administrators: the ids of all other workspaces that may have links on it, up to 100."`
	}
	domainEdit struct {
		ByHost
		Body domainFields
	}
	domainQuery struct {
		Domain string `query:"domain" required:"true"`
	}
)

func (a *API) domainRoutes() {
	const tag = "Domains"
	route(a, operation{route: "GET /api/v1/domains", id: "listDomains", tag: tag, summary: "List the workspace's domains", inWorkspace: true},
		listsAll(a.app.Domains.List, bodyOfDomain))
	route(a, operation{route: "POST /api/v1/domains", id: "addDomain", tag: tag, summary: "Give a domain to a workspace", about: forAdmins, status: http.StatusCreated},
		func(ctx context.Context, actor access.Actor, in *request[newDomain]) (*reply[domainBody], error) {
			domain, err := a.app.Domains.Add(ctx, actor, in.Body.Host, in.Body.Workspace)
			return answer(bodyOfDomain(domain), err)
		})
	route(a, operation{route: "PATCH /api/v1/domains/{host}", id: "editDomain", tag: tag, summary: "Change a domain's addresses, its files, or whom it is shared with"},
		func(ctx context.Context, actor access.Actor, in *domainEdit) (*reply[domainBody], error) {
			domain, err := a.app.Domains.Edit(ctx, actor, in.Host, domains.Input{
				RootURL: in.Body.RootURL.Field, NotFoundURL: in.Body.NotFoundURL.Field, SharedWith: in.Body.SharedWith.Field,
				AppleAppSiteAssociation: in.Body.AppleAppSiteAssociation.Field, AssetLinks: in.Body.AssetLinks.Field, Robots: in.Body.Robots.Field,
			})
			return answer(bodyOfDomain(domain), err)
		})
	route(a, operation{route: "DELETE /api/v1/domains/{host}", id: "removeDomain", tag: tag, summary: "Take a domain from its workspaces", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *ByHost) (*nothing, error) {
			return nil, a.app.Domains.Remove(ctx, actor, in.Host)
		})
	route(a, operation{
		route: "GET /api/v1/domains/check", id: "checkDomain", tag: tag, summary: "Tell whether a host is one of this service's", auth: public,
		about: "200 if it is and 404 if not, as Caddy's on-demand TLS asks.",
	}, func(ctx context.Context, _ access.Actor, in *domainQuery) (*reply[healthBody], error) {
		return answer(healthBody{Status: "ok"}, a.app.Domains.Check(ctx, in.Domain))
	})
}
