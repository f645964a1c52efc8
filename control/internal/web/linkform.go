package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/page"
)

type linkFormView struct {
	linkFrame
	Form, Move      *page.Form
	Domains         []page.Option
	Rules, Variants repeated
	Tags            links.TagChoices
	Templates       []account.UTMTemplate
	// Lifetime is that of a new link whose expiry is left empty.
	Lifetime defaultLifetime
}

// defaultLifetime is how long a new link lasts, in words, and when that would be over. It is zero for a link that never expires.
type defaultLifetime struct {
	Span string
	End  time.Time
}

func (x *request) lifetimeOf(defaults links.Defaults) defaultLifetime {
	if defaults.Lifetime == 0 {
		return defaultLifetime{}
	}
	return defaultLifetime{formatSpan(defaults.Lifetime), x.app.Clock().Add(defaults.Lifetime).In(x.zone())}
}

func (v linkFormView) ExpiryHint() string {
	if v.Lifetime.Span == "" {
		return "Empty means never."
	}
	return "Empty means after " + v.Lifetime.Span + ", on " + v.Lifetime.End.Format("2 Jan 2006") + "."
}

// OffersNever reports whether the link would expire if the form were sent as it was opened.
func (v linkFormView) OffersNever() bool {
	return v.Lifetime.Span != "" || !v.Link.ExpiresAt.IsZero() || v.Form.Values.Get("never") != ""
}

// TagPicker offers the workspace's tags for the field of that name.
func (v linkFormView) TagPicker() tagPicker { return tagPicker{"tags", v.Tags.Names} }

func (linkFormView) Systems() []string { return click.Systems() }

func (linkFormView) Devices() []string { return click.Devices() }

// Uses reports whether a field whose name begins with one of the prefixes is filled in or refused.
func (v linkFormView) Uses(prefixes ...string) bool {
	for name := range v.Form.Values {
		if (v.Form.Values.Get(name) != "" || v.Form.Blames(name)) && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
			return true
		}
	}
	return false
}

func (v linkFormView) DestinationHint() string {
	if len(v.Link.Variants) > 0 {
		return "Nobody is sent here while the split test below has variants."
	}
	return ""
}

// KeptPassword is the value of the hidden field that carries a password through a refusal.
func (v linkFormView) KeptPassword() string { return v.Form.Values.Get(keptPassword) }

func (v linkFormView) PasswordHint() string {
	if v.KeptPassword() != "" {
		return "The one you typed is kept. Leave empty to use it."
	}
	if v.Link.Protected() {
		return "One is set. Leave empty to keep it."
	}
	return "Visitors must type it first."
}

// linkInput reads the whole link form. was is the link as it is stored, or the zero link.
func (x *request) linkInput(f *fields, was *link.Link) (links.Input, error) {
	in := links.Input{
		URL: input.Set(f.text("url")), Alias: f.text("alias"), Title: input.Set(f.text("title")), Tags: input.Set(f.tags(was.Tags)),
		Domain:  input.Field[string]{Set: f.Has("domain"), Value: f.text("domain")},
		Options: f.options(&was.Options), Given: linkoption.Editable, Password: x.linkPassword(f),
	}
	if err := x.fillFromTemplate(f, was); err != nil {
		return in, err
	}
	f.applyUTM(&in, was)
	end := f.dateTime("expires_at", was.ExpiresAt)
	if f.checked("never") {
		if !end.IsZero() && !end.Equal(was.ExpiresAt) {
			f.refuse("expires_at", "Give a time or choose “Never expires”, not both.")
		}
		end = time.Time{}
	}
	// A new link without a time gets the default lifetime.
	if was.ID != "" || !end.IsZero() || f.checked("never") {
		in.Expiry.At = input.Set(end)
	}
	if f.err != nil {
		return in, f.err
	}
	var err error
	in.Tags.Value, err = x.app.Links.SpellTags(x.ctx(), x.actor, was, in.Tags.Value)
	return in, err
}

func (x *request) newLink() (err error) {
	defaults, err := x.app.Links.DefaultsOf(x.ctx(), x.actor.Workspace)
	if err != nil {
		return err
	}
	view := linkFormView{Lifetime: x.lifetimeOf(defaults)}
	x.keepPassword()
	suggested := x.r.URL.Query() // by the list of missed keys
	view.Form = x.submit(url.Values{"tz": {x.zone().String()}, "alias": suggested["alias"], "domain": suggested["domain"]}, func(f *fields) error {
		in, err := x.linkInput(f, &link.Link{})
		if err != nil {
			return err
		}
		made, err := x.app.Links.Create(x.ctx(), x.actor, in)
		return x.finish(err, x.list("links"), "Your link is ready: "+made.ShortURL)
	})
	if len(view.Form.Values["domain"]) == 0 {
		view.Form.Values.Set("domain", defaults.Domain)
	}
	if view.frame, err = x.frame("New link"); err != nil {
		return err
	}
	return x.renderLinkForm(view)
}

func (x *request) editLink() (err error) {
	var view linkFormView
	if view.linkFrame, err = x.linkFrame(); err != nil {
		return err
	}
	was := &view.Link.Link.Link
	x.keepPassword()
	view.Form = x.submit(linkValues(was, x.zone()), func(f *fields) error {
		in, err := x.linkInput(f, was)
		if err != nil {
			return err
		}
		return x.saveLink(was, in)
	})
	return x.renderLinkForm(view)
}

// saveLink edits the link if it is still at the revision that the form was merged with.
func (x *request) saveLink(was *link.Link, in links.Input) error {
	in.IfMatch = input.IfMatch(input.ETag(was.Revision))
	_, err := x.app.Links.Edit(x.ctx(), x.actor, x.r.PathValue("id"), in)
	return x.finish(err, x.r.URL.Path, "Your changes are saved.")
}

// domainOptions lists the default domain, and then the workspace's.
func (x *request) domainOptions() ([]page.Option, error) {
	domains, err := x.app.Domains.List(x.ctx(), x.actor)
	options := []page.Option{{Label: x.app.BaseURL.Host}}
	for _, d := range domains {
		options = append(options, page.Option{Value: d.Host, Label: d.Host})
	}
	return options, err
}

func (x *request) renderLinkForm(view linkFormView) (err error) {
	if x.answered {
		return nil
	}
	if view.Domains, err = x.domainOptions(); err != nil {
		return err
	}
	// A link on a domain that the workspace has lost must not move by being saved.
	if on := view.Link.Domain; !slices.ContainsFunc(view.Domains, func(o page.Option) bool { return o.Value == on }) {
		view.Domains = append(view.Domains, page.Option{Value: on, Label: on})
	}
	if view.Tags, err = x.app.Links.TagChoices(x.ctx(), x.actor); err != nil {
		return err
	}
	if view.Templates, err = x.app.Links.UTMTemplates(x.ctx(), x.actor); err != nil {
		return err
	}
	view.Rules, view.Variants = ruleRows(view.Form.Values).withBlank(), variantRows(view.Form.Values).withBlank()
	view.Move = cmp.Or(view.Move, page.NewForm(nil))
	view.Scripts = append(view.Scripts, "linkform.js", "tagpicker.js")
	return x.render("link-form", view)
}
