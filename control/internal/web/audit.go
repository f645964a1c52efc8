package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/store"
)

// auditItem is an entry in words.
type auditItem struct {
	At                 time.Time
	What, Subject, Who string
	Changes            []changeItem
	Unconfirmed        bool
	// EarlierURL is the destination that the change replaced, if it can be put back.
	EarlierURL string
}

type changeItem struct{ Field, Before, After string }

func (x *request) auditItems(entries []store.AuditEntry) []auditItem {
	words := strings.NewReplacer("api_key", "API key", ".", " ", "_", " ")
	items := make([]auditItem, len(entries))
	for i, e := range entries {
		what := words.Replace(e.Action)
		items[i] = auditItem{At: e.At, What: strings.ToUpper(what[:1]) + what[1:], Subject: subjectText(e.Subject), Who: actorText(e.Actor), Unconfirmed: e.Unconfirmed}
		for _, c := range e.Changes {
			items[i].Changes = append(items[i].Changes, x.changeItem(c))
		}
	}
	return items
}

func subjectText(subject store.AuditParty) string {
	if subject.Type == "invitation" {
		return ""
	}
	return cmp.Or(subject.Name, subject.ID)
}

func actorText(actor store.AuditParty) string {
	switch actor.Type {
	case audit.User:
		who := cmp.Or(actor.Name, "the deleted account "+actor.ID)
		if actor.Key != "" {
			who += ", with the API key “" + actor.Key + "”"
		}
		return who
	case audit.WorkspaceKey:
		return "the workspace’s API key “" + actor.Name + "”"
	case audit.Operator:
		return "a command on the server"
	case audit.Elsewhere:
		return "someone in another workspace"
	}
	return "someone who was not logged in"
}

func (x *request) changeItem(c store.AuditChange) changeItem {
	item := changeItem{Field: strings.ReplaceAll(c.Field, "_", " ")}
	switch {
	case !c.Secret:
		item.Before, item.After = x.valueText(c.Before), x.valueText(c.After)
	case c.Before == nil:
		item.After = "set"
	case c.After == nil:
		item.After = "removed"
	default:
		item.After = "changed"
	}
	return item
}

// valueText shows a time, a text, a list of texts and true as people write them, and anything else as JSON.
func (x *request) valueText(value json.RawMessage) string {
	var at time.Time
	var text string
	var texts []string
	switch {
	case bytes.Equal(value, []byte("true")):
		return "yes"
	case json.Unmarshal(value, &at) == nil:
		return at.In(x.zone()).Format("2 Jan 2006, 15:04 MST")
	case json.Unmarshal(value, &text) == nil:
		return text
	case json.Unmarshal(value, &texts) == nil:
		return strings.Join(texts, ", ")
	}
	return string(value)
}

type auditView struct {
	adminFrame
	Entries []auditItem
}

func (x *request) workspaceAudit() error {
	page, err := x.app.Audit.OfWorkspace(x.ctx(), x.actor, x.paging())
	if err != nil {
		return err
	}
	return x.show("audit", "Audit log", &auditView{adminFrame{Pager: x.pager(page.NextCursor)}, x.auditItems(page.Items)})
}

func (x *request) adminAudit() error {
	page, err := x.app.Audit.OfAdministration(x.ctx(), x.user, x.paging())
	if err != nil {
		return err
	}
	return x.show("audit", "Audit log", &auditView{x.adminFrame(nil, page.NextCursor), x.auditItems(page.Items)})
}

type historyView struct {
	linkFrame
	Maker   string
	Entries []auditItem
	Pager   pager
}

func (x *request) linkHistory() (err error) {
	var view historyView
	if view.linkFrame, err = x.linkFrame(); err != nil {
		return err
	}
	if view.Maker, err = x.app.Audit.MakerName(x.ctx(), view.Link.CreatedBy); err != nil {
		return err
	}
	page, err := x.app.Links.History(x.ctx(), x.actor, view.Link.ID, x.paging())
	if err != nil {
		return err
	}
	view.Entries, view.Pager = x.auditItems(page.Items), x.pager(page.NextCursor)
	for i := range view.Entries {
		item := &view.Entries[i]
		item.Subject = ""
		for _, c := range item.Changes {
			if c.Field == "url" && c.Before != view.Link.URL && view.Nav.Edits {
				item.EarlierURL = c.Before
			}
		}
	}
	return x.render("link-history", view)
}

func (x *request) putBack() error {
	_, err := x.app.Links.Edit(x.ctx(), x.actor, x.r.PathValue("id"), links.Input{URL: input.Set(x.postedFields().Get("url"))})
	return x.finish(err, x.self("links")+"/history", "The earlier destination is back.")
}
