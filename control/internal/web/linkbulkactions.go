package web

import (
	"slices"

	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// bulkAction is something to do with many links.
type bulkAction struct {
	Name, Verb, Done, Consequence string
	run                           func(x *request, f *fields, ids []string) ([]links.Result, error)
}

func bulkActions() []bulkAction {
	return []bulkAction{
		{"tag", "Tag", "Changed the tags of", "Their other tags stay.", (*request).tagLinks},
		{"move", "Move", "Moved", "They keep their addresses, and take their clicks along.", (*request).moveLinks},
		{"disable", "Disable", "Disabled", "Visitors are told that the link has ended, until you enable it again.", setDisabled(true)},
		{"enable", "Enable", "Enabled", "They lead on again, unless they have expired or are blocked.", setDisabled(false)},
		{"delete", "Delete", "Deleted", "They stop working at once. This cannot be undone.", (*request).deleteLinks},
	}
}

func (x *request) editLinks(ids []string, in links.Input) ([]links.Result, error) {
	edits := make([]links.Edit, len(ids))
	for i, id := range ids {
		edits[i] = links.Edit{ID: id, Input: in}
	}
	return x.app.Links.EditMany(x.ctx(), x.actor, edits)
}

func (x *request) tagLinks(f *fields, ids []string) ([]links.Result, error) {
	added, err := x.app.Links.SpellTags(x.ctx(), x.actor, &link.Link{}, f.list("tags", ","))
	if err != nil {
		return nil, err
	}
	removed := f.Values["remove"]
	if len(added) == 0 && len(removed) == 0 {
		return nil, fault.Invalid("tags", "Give a tag to add, or choose one to remove.")
	}
	if i := slices.IndexFunc(added, func(tag string) bool { return slices.Contains(removed, tag) }); i >= 0 {
		return nil, fault.Invalid("tags", "Add “%s” or remove it, not both.", added[i])
	}
	return x.editLinks(ids, links.Input{AddTags: added, RemoveTags: removed})
}

func setDisabled(disabled bool) func(*request, *fields, []string) ([]links.Result, error) {
	given := slices.DeleteFunc(slices.Clone(linkoption.Editable), func(o linkoption.Option) bool { return o.Name != "disabled" })
	return func(x *request, _ *fields, ids []string) ([]links.Result, error) {
		return x.editLinks(ids, links.Input{Options: link.Options{Disabled: disabled}, Given: given})
	}
}

func (x *request) moveLinks(f *fields, ids []string) ([]links.Result, error) {
	if err := x.actor.Need(account.Owner); err != nil {
		return nil, err
	}
	moves := make([]links.Move, len(ids))
	for i, id := range ids {
		moves[i] = links.Move{ID: id, Workspace: f.text("workspace")}
	}
	return x.app.Links.MoveMany(x.ctx(), x.actor, moves)
}

func (x *request) deleteLinks(_ *fields, ids []string) ([]links.Result, error) {
	return x.app.Links.DeleteMany(x.ctx(), x.actor, ids)
}
