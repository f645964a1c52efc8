package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/links"
	"waypost/shared/account"
)

type utmTemplateFields struct {
	Name     optional[string] `json:"name,omitzero" doc:"1 to 100 characters, and no other template's in any letter case. A new template needs it, and one value."`
	Source   optional[string] `json:"utm_source,omitzero" doc:"Up to 200 characters, like the other values."`
	Medium   optional[string] `json:"utm_medium,omitzero"`
	Campaign optional[string] `json:"utm_campaign,omitzero"`
	Term     optional[string] `json:"utm_term,omitzero"`
	Content  optional[string] `json:"utm_content,omitzero"`
}

func (f *utmTemplateFields) input() links.UTMTemplateInput {
	return links.UTMTemplateInput{
		Name: f.Name.Field, Source: f.Source.Field, Medium: f.Medium.Field, Campaign: f.Campaign.Field, Term: f.Term.Field, Content: f.Content.Field,
	}
}

type utmTemplateBody struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	account.UTMValues
	CreatedAt time.Time `json:"created_at"`
}

func bodyOfUTMTemplate(t account.UTMTemplate) utmTemplateBody {
	return utmTemplateBody{ID: t.ID, Name: t.Name, UTMValues: t.UTMValues, CreatedAt: t.CreatedAt}
}

func (a *API) utmTemplateRoutes() {
	const tag = "UTM templates"
	route(a, operation{
		route: "POST /api/v1/utm-templates", id: "createUTMTemplate", tag: tag, summary: "Save a UTM template", status: http.StatusCreated, inWorkspace: true,
		about: "A link that is made or edited with utm_template copies its values. A workspace has up to 100.",
	}, func(ctx context.Context, actor access.Actor, in *request[utmTemplateFields]) (*reply[utmTemplateBody], error) {
		t, err := a.app.Links.CreateUTMTemplate(ctx, actor, in.Body.input())
		return answer(bodyOfUTMTemplate(t), err)
	})
	route(a, operation{route: "GET /api/v1/utm-templates", id: "listUTMTemplates", tag: tag, summary: "List the UTM templates by name", inWorkspace: true},
		listsAll(a.app.Links.UTMTemplates, bodyOfUTMTemplate))
	route(a, operation{
		route: "PATCH /api/v1/utm-templates/{id}", id: "editUTMTemplate", tag: tag, summary: "Edit a UTM template",
		about: "A field that is absent keeps its value, and null clears it. No link changes.",
	}, func(ctx context.Context, actor access.Actor, in *requestOn[utmTemplateFields]) (*reply[utmTemplateBody], error) {
		t, err := a.app.Links.EditUTMTemplate(ctx, actor, in.ID, in.Body.input())
		return answer(bodyOfUTMTemplate(t), err)
	})
	route(a, operation{route: "DELETE /api/v1/utm-templates/{id}", id: "deleteUTMTemplate", tag: tag, summary: "Delete a UTM template"},
		onID(a.app.Links.DeleteUTMTemplate))
}
