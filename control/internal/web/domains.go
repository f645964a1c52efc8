package web

import (
	"net/url"
	"slices"

	"waypost/control/internal/service"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page"
)

type domainForm struct {
	Host    string
	Blocked bool
	Form    *page.Form
}

type domainsView struct {
	frame
	Domains []domainForm
}

// domains shows a form for each domain, and receives the one of the domain in the path.
func (x *request) domains() error {
	domains, err := x.svc.Domains(x.ctx(), x.actor)
	if err != nil {
		return err
	}
	posted := x.r.PathValue("host")
	if posted != "" && !slices.ContainsFunc(domains, func(d link.Domain) bool { return d.Host == posted }) {
		return fault.New(fault.NotFound, "This workspace has no such domain.")
	}
	var view domainsView
	for _, d := range domains {
		stored := url.Values{"root_url": {d.RootURL}, "not_found_url": {d.NotFoundURL}}
		form := editForm(stored)
		if d.Host == posted {
			form = x.submit(stored, func(f *fields) error {
				in := service.DomainInput{RootURL: service.Set(f.text("root_url")), NotFoundURL: service.Set(f.text("not_found_url"))}
				_, err := x.svc.EditDomain(x.ctx(), x.actor, d.Host, in)
				return x.finish(err, x.root()+"/domains", "The domain is saved.")
			})
		}
		form.ID = d.Host + "-"
		view.Domains = append(view.Domains, domainForm{d.Host, d.Block != nil, form})
	}
	return x.show("domains", "Domains", &view)
}
