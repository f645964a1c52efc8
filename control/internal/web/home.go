package web

import (
	"fmt"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/page"
)

const day = 24 * time.Hour

type homeView struct {
	frame
	Form       *page.Form
	MayShorten bool
	Lifetimes  []page.Option
}

func (x *request) home() error {
	defaults, err := x.app.Links.DefaultsOf(x.ctx(), x.actor.Workspace)
	if err != nil {
		return err
	}
	view := homeView{MayShorten: x.user.LoggedIn() || x.app.AnonymousLinks(), Lifetimes: lifetimes(defaults.Lifetime)}
	view.Form = x.submit(nil, func(f *fields) error {
		in := links.Input{URL: input.Set(f.text("url")), Alias: f.text("alias"), Expiry: input.Expiry{In: f.text("expires_in")}}
		made, err := x.app.Links.Create(x.ctx(), x.actor, in)
		if err == nil && made.ManageToken != "" {
			return x.openManaged("links", made.ID, made.ManageToken)
		}
		return x.finish(err, x.list("links")+"/"+made.ID+"/share", "Your link is ready.")
	})
	view.frame = x.publicFrame("Short links and live polls")
	view.Description = "Shorten an address, or ask a room a question and watch the answers arrive."
	view.URL, view.Indexed = x.app.BaseURL.String(), true
	return x.render("home", view)
}

// lifetimes offers the default, and the usual spans that are shorter.
func lifetimes(ttl time.Duration) []page.Option {
	options := []page.Option{{Label: "Never"}}
	if ttl > 0 {
		options[0].Label = formatSpan(ttl)
	}
	for _, span := range []time.Duration{30 * day, 7 * day, day, time.Hour} {
		if ttl == 0 || span < ttl {
			options = append(options, page.Option{Value: fmt.Sprintf("%dh", span/time.Hour), Label: formatSpan(span)})
		}
	}
	return options
}

// formatSpan words a duration in the largest unit that divides it.
func formatSpan(span time.Duration) string {
	for _, unit := range []struct {
		name string
		span time.Duration
	}{{"year", 365 * day}, {"day", day}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if span == unit.span {
			return "1 " + unit.name
		} else if span%unit.span == 0 {
			return fmt.Sprintf("%d %ss", span/unit.span, unit.name)
		}
	}
	return span.String()
}

type formView struct {
	frame
	Form *page.Form
}
