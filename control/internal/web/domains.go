package web

import (
	"net/url"
	"slices"
	"strings"

	"waypost/control/internal/certificates"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page"
)

type domainForm struct {
	Host string
	// Owned is false for a domain that is only shared with the workspace.
	Owned, Blocked bool
	Form           *page.Form
}

// HasFiles reports whether one of the domain's files is filled in.
func (f domainForm) HasFiles() bool {
	return slices.ContainsFunc(new(link.DomainFiles).List(), func(file link.DomainFile) bool { return f.Form.Values.Get(file.Field) != "" })
}

type domainsView struct {
	frame
	Domains []domainForm
}

// domains shows a form for each domain, and receives the one of the domain in the path.
func (x *request) domains() error {
	owned, err := x.app.Domains.List(x.ctx(), x.actor)
	if err != nil {
		return err
	}
	posted := x.r.PathValue("host")
	if posted != "" && !slices.ContainsFunc(owned, func(d link.Domain) bool { return d.Host == posted }) {
		return fault.New(fault.NotFound, "This workspace has no such domain.")
	}
	var view domainsView
	for _, d := range owned {
		stored := url.Values{"root_url": {d.RootURL}, "not_found_url": {d.NotFoundURL}}
		for _, file := range d.List() {
			stored.Set(file.Field, *file.Text)
		}
		form := editForm(stored)
		if d.Host == posted {
			form = x.submit(stored, func(f *fields) error {
				file := func(name string) input.Field[string] { return input.Set(strings.ReplaceAll(f.Get(name), "\r\n", "\n")) }
				in := domains.Input{
					RootURL: input.Set(f.text("root_url")), NotFoundURL: input.Set(f.text("not_found_url")),
					AppleAppSiteAssociation: file("apple_app_site_association"), AssetLinks: file("assetlinks_json"), Robots: file("robots_txt"),
				}
				_, err := x.app.Domains.Edit(x.ctx(), x.actor, d.Host, in)
				return x.finish(err, x.root()+"/domains", "The domain is saved.")
			})
		}
		form.ID = d.Host + "-"
		view.Domains = append(view.Domains, domainForm{d.Host, d.Workspace == x.actor.Workspace, d.Block != nil, form})
	}
	return x.show("domains", "Domains", &view)
}

type allDomainsView struct {
	adminFrame
	Domains      []link.Domain
	Certificates []certificates.Status
	// Workspaces is empty when there are too many to choose from. Names has those that were read, by id.
	Workspaces []page.Option
	Names      map[string]string
	// Share is the form that opens a domain to another workspace.
	Share *page.Form
}

func (v allDomainsView) Hosts() (hosts []page.Option) {
	for _, d := range v.Domains {
		hosts = append(hosts, page.Option{Value: d.Host, Label: d.Host})
	}
	return hosts
}

func (x *request) allDomains() (err error) {
	view, add := allDomainsView{Names: map[string]string{}}, page.NewForm(nil)
	view.Share = x.submitNamed("share", nil, func(f *fields) error {
		return x.finish(x.app.Domains.Share(x.ctx(), x.user, f.text("host"), f.text("workspace"), true), x.r.URL.Path, "The domain is shared.")
	})
	if x.r.PostForm.Get("form") != "share" {
		add = x.submit(nil, func(f *fields) error {
			added, err := x.app.Domains.Add(x.ctx(), x.user, f.text("host"), f.text("workspace"))
			return x.finish(err, x.r.URL.Path, "The workspace can now make links on "+added.Host+".")
		})
	}
	view.adminFrame, view.Share.ID = x.adminFrame(add, ""), "share-"
	if view.Domains, err = x.app.Domains.ListAll(x.ctx(), x.user); err != nil {
		return err
	}
	if view.Certificates, err = x.app.Certificates.List(x.ctx(), x.user); err != nil {
		return err
	}
	workspaces, err := x.app.Workspaces.ListAll(x.ctx(), x.user, paging.Request{Limit: paging.MaxSize})
	if err != nil {
		return err
	}
	for _, w := range workspaces.Items {
		view.Names[w.ID] = w.Name
		if workspaces.NextCursor == "" {
			view.Workspaces = append(view.Workspaces, page.Option{Value: w.ID, Label: w.Name + " · " + w.ID})
		}
	}
	return x.show("admin-domains", "Domains", &view)
}

func (x *request) removeDomain() error {
	return x.finish(x.app.Domains.Remove(x.ctx(), x.user, x.r.PathValue("host")), adminRoot+"/domains", "The domain is removed.")
}

func (x *request) unshareDomain() error {
	err := x.app.Domains.Share(x.ctx(), x.user, x.r.PathValue("host"), x.r.PathValue("id"), false)
	return x.finish(err, adminRoot+"/domains", "The workspace can no longer use the domain.")
}

// onCustomDomain reports whether the request came to a host that has no dashboard. If that is not known, it is taken to have one.
func (x *request) onCustomDomain() bool {
	hosts, err := x.app.Domains.Hosts(x.ctx())
	if err != nil {
		return false
	}
	domain := hosts.DomainOf(x.r.Host)
	return domain != "" && domain != hosts.Base.Host
}
