package shlink

import (
	"slices"

	"waypost/shared/link"
)

type domainList struct {
	Data             []domainItem `json:"data"`
	DefaultRedirects redirects    `json:"defaultRedirects"`
}

type domainItem struct {
	Domain    string    `json:"domain"`
	IsDefault bool      `json:"isDefault"`
	Redirects redirects `json:"redirects"`
}

// redirects has Waypost's one address for what is not found in the place of both of Shlink's.
type redirects struct {
	BaseURL         *string `json:"baseUrlRedirect"`
	Regular404      *string `json:"regular404Redirect"`
	InvalidShortURL *string `json:"invalidShortUrlRedirect"`
}

// domain returns a domain as it is stored. Shlink's default domain is the caller's home.
func (q *request) domain(authority string) string {
	if authority == "DEFAULT" {
		return q.Home
	}
	return q.Domain(authority)
}

// authority is the reverse of domain, and "" for the default one.
func (q *request) authority(domain string) string {
	if domain == q.Home {
		return ""
	}
	return q.Host(domain)
}

// domainFilter returns the host that the parameter domain selects, or "" for all.
func (q *request) domainFilter() string {
	if typed := q.query.text("domain").Value; typed != "" {
		return q.Host(q.domain(typed))
	}
	return ""
}

// domains lists those that the caller can use, with the base URL's first.
func (q *request) domains() ([]link.Domain, error) {
	custom, err := q.app.Domains.List(q.ctx, q.Actor)
	return append([]link.Domain{{RootURL: q.app.RootURL, NotFoundURL: q.app.NotFoundURL}}, custom...), err
}

func (q *request) needDomain(domain string) error {
	all, err := q.domains()
	if err == nil && !slices.ContainsFunc(all, func(d link.Domain) bool { return d.Host == domain }) {
		return domainNotFound(domain)
	}
	return err
}

func (q *request) listDomains() error {
	all, err := q.domains()
	if err != nil {
		return err
	}
	var list domainList
	for _, d := range all {
		item := domainItem{q.Host(d.Host), d.Host == q.Home, redirects{orNull(d.RootURL), orNull(d.NotFoundURL), orNull(d.NotFoundURL)}}
		if item.IsDefault {
			list.Data, list.DefaultRedirects = slices.Insert(list.Data, 0, item), item.Redirects
		} else {
			list.Data = append(list.Data, item)
		}
	}
	return answerIn(q, "domains", list)
}
