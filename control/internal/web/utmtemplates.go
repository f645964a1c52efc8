package web

import (
	"net/url"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/page"
)

type utmTemplatesView struct {
	frame
	Tabs      []menuItem
	Form      *page.Form
	Templates []account.UTMTemplate
}

func (f *fields) utmTemplate() links.UTMTemplateInput {
	text := func(name string) input.Field[string] { return input.Set(f.text(name)) }
	return links.UTMTemplateInput{
		Name: text("name"), Source: text("utm_source"), Medium: text("utm_medium"), Campaign: text("utm_campaign"), Term: text("utm_term"), Content: text("utm_content"),
	}
}

func (x *request) utmTemplatesPath() string { return x.list("links") + "/utm-templates" }

func (x *request) utmTemplates() (err error) {
	view := utmTemplatesView{Tabs: x.linkTabs()}
	view.Form = x.submit(nil, func(f *fields) error {
		_, err := x.app.Links.CreateUTMTemplate(x.ctx(), x.actor, f.utmTemplate())
		return x.finish(err, x.utmTemplatesPath(), "The template is saved. The link form offers it under Campaign parameters.")
	})
	if view.Templates, err = x.app.Links.UTMTemplates(x.ctx(), x.actor); err != nil {
		return err
	}
	return x.show("utm-templates", "UTM templates", &view)
}

func (x *request) editUTMTemplate() error {
	t, err := x.app.Links.UTMTemplate(x.ctx(), x.actor, x.r.PathValue("id"))
	if err == nil {
		err = x.inThisWorkspace(t.Workspace)
	}
	if err != nil {
		return err
	}
	stored := url.Values{"name": {t.Name}}
	for _, field := range t.Fields() {
		stored.Set(field.Name, *field.Value)
	}
	return x.show("utm-template", "Edit a UTM template", &formView{Form: x.submit(stored, func(f *fields) error {
		_, err := x.app.Links.EditUTMTemplate(x.ctx(), x.actor, t.ID, f.utmTemplate())
		return x.finish(err, x.utmTemplatesPath(), "Your changes are saved.")
	})})
}

func (x *request) deleteUTMTemplate() error {
	return x.finish(x.app.Links.DeleteUTMTemplate(x.ctx(), x.actor, x.r.PathValue("id")), x.utmTemplatesPath(), "The template is deleted.")
}
