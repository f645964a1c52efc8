package web

import (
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

type changeItem struct {
	Field         string
	Before, After changedValue
}

// changedValue is a time or a text, or neither if the field was empty.
type changedValue struct {
	At   time.Time
	Text string
}

func auditItems(entries []store.AuditEntry) []auditItem {
	words := strings.NewReplacer("api_key", "API key", ".", " ", "_", " ")
	items := make([]auditItem, len(entries))
	for i, e := range entries {
		what := words.Replace(e.Action)
		items[i] = auditItem{At: e.At, What: strings.ToUpper(what[:1]) + what[1:], Subject: subjectText(e.Subject), Who: actorText(e.Actor), Unconfirmed: e.Unconfirmed}
		for _, c := range e.Changes {
			items[i].Changes = append(items[i].Changes, changeItemOf(c))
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

func changeItemOf(c store.AuditChange) changeItem {
	item := changeItem{Field: strings.ReplaceAll(c.Field, "_", " ")}
	switch {
	case !c.Secret:
		item.Before, item.After = valueOf(c.Before), valueOf(c.After)
	case c.Before == nil:
		item.After.Text = "set"
	case c.After == nil:
		item.After.Text = "removed"
	default:
		item.After.Text = "changed"
	}
	return item
}

// valueOf shows a time, a text, a list of texts and true as people write them, and anything else as JSON.
func valueOf(value json.RawMessage) (v changedValue) {
	var texts []string
	switch {
	case json.Unmarshal(value, &v.At) == nil, json.Unmarshal(value, &v.Text) == nil:
	case json.Unmarshal(value, &texts) == nil:
		v.Text = strings.Join(texts, ", ")
	case string(value) == "true":
		v.Text = "yes"
	default:
		v.Text = string(value)
	}
	return v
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
	return x.show("audit", "Audit log", &auditView{adminFrame{Pager: x.pager(page.NextCursor)}, auditItems(page.Items)})
}

func (x *request) adminAudit() error {
	page, err := x.app.Audit.OfAdministration(x.ctx(), x.user, x.paging())
	if err != nil {
		return err
	}
	return x.show("audit", "Audit log", &auditView{x.adminFrame(nil, page.NextCursor), auditItems(page.Items)})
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
	view.Entries, view.Pager = auditItems(page.Items), x.pager(page.NextCursor)
	for i := range view.Entries {
		item := &view.Entries[i]
		item.Subject = ""
		for _, c := range item.Changes {
			if c.Field == "url" && c.Before.Text != view.Link.URL && view.Nav.Edits {
				item.EarlierURL = c.Before.Text
			}
		}
	}
	return x.render("link-history", view)
}

func (x *request) putBack() error {
	_, err := x.app.Links.Edit(x.ctx(), x.actor, x.r.PathValue("id"), links.Input{URL: input.Set(x.postedFields().Get("url"))})
	return x.finish(err, x.self("links")+"/history", "The earlier destination is back.")
}
