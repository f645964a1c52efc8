package web

import (
	"fmt"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/i18n"
	"waypost/shared/page"
)

const day = 24 * time.Hour

type homeView struct {
	frame
	Form       *page.Form
	Join       *page.Form
	MayShorten bool
	Lifetimes  []page.Option
}

func (x *request) home() error {
	defaults, err := x.app.Links.DefaultsOf(x.ctx(), x.actor.Workspace)
	if err != nil {
		return err
	}
	view := homeView{MayShorten: x.user.LoggedIn() || x.app.AnonymousLinks(), Lifetimes: lifetimes(x.language, defaults.Lifetime)}
	view.Join = x.joinForm()
	view.Form = x.submit(nil, func(f *fields) error {
		in := links.Input{URL: input.Set(f.text("url")), Alias: f.text("alias"), Expiry: input.Expiry{In: f.text("expires_in")}}
		made, err := x.app.Links.Create(x.ctx(), x.actor, in)
		if err == nil && made.ManageToken != "" {
			return x.openManaged("links", made.ID, made.ManageToken)
		}
		return x.finish(err, x.list("links")+"/"+made.ID+"/share", "Your link is ready.")
	})
	view.frame = x.publicFrame(x.language.T("Short links and live polls"))
	view.Description = x.language.T("Shorten an address, or ask a room a question and watch the answers arrive.")
	view.URL, view.Indexed = x.app.BaseURL.String(), true
	return x.render("home", view)
}

// lifetimes offers the default, and the usual spans that are shorter.
func lifetimes(l i18n.Language, ttl time.Duration) []page.Option {
	options := []page.Option{{Label: l.T("Never")}}
	if ttl > 0 {
		options[0].Label = spanText(ttl).In(l)
	}
	for _, span := range []time.Duration{30 * day, 7 * day, day, time.Hour} {
		if ttl == 0 || span < ttl {
			options = append(options, page.Option{Value: fmt.Sprintf("%dh", span/time.Hour), Label: spanText(span).In(l)})
		}
	}
	return options
}

// spanText words a duration in the largest unit that divides it.
func spanText(span time.Duration) i18n.Message {
	const year = 365 * day
	switch {
	case span%year == 0:
		return i18n.N(span/year, "%d year", "%d years")
	case span%day == 0:
		return i18n.N(span/day, "%d day", "%d days")
	case span%time.Hour == 0:
		return i18n.N(span/time.Hour, "%d hour", "%d hours")
	case span%time.Minute == 0:
		return i18n.N(span/time.Minute, "%d minute", "%d minutes")
	}
	return i18n.Verbatim(span.String())
}

func formatSpan(span time.Duration) string { return spanText(span).String() }

type formView struct {
	frame
	Form *page.Form
}
