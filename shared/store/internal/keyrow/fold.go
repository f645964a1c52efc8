package keyrow

import (
	"waypost/shared/link"
	"waypost/shared/store"
)

// MostAlike is how many rows with one Fold a lookup considers. A store reads one more, to tell that there are too many.
const MostAlike = 8

// Fold returns the folded name under which the row is also indexed, or "" if only its own name finds it.
func (r Row) Fold() string {
	if r.Kind == Poll {
		return ""
	}
	if folded := r.Folded(); folded != r.Name && r.Link.IgnoresCase() {
		return folded.String()
	}
	return ""
}

// Folds returns those of the names that could be a row's Fold.
func Folds(names []link.Name) (folds []string) {
	for _, name := range names {
		if name.Folded() == name {
			folds = append(folds, name.String())
		}
	}
	return folds
}

// Live reports whether h is a poll, or a link that is not deleted.
func Live(h store.Holder) bool { return h.Poll != nil || h.Link != nil && !h.Link.Deleted() }

// Fitting computes the result of store.Keys.Find from the rows that have one of the names as their name or Fold.
// A row may be among them twice.
func Fitting(names []link.Name, found []store.Holder) []store.Holder {
	byName := make(map[link.Name]store.Holder, len(found))
	byFold := map[string][]*link.Link{}
	for _, h := range found {
		row := Of(h)
		if _, seen := byName[row.Name]; !seen && row.Fold() != "" {
			byFold[row.Fold()] = append(byFold[row.Fold()], h.Link)
		}
		byName[row.Name] = h
	}
	holders := make([]store.Holder, len(names))
	for i, name := range names {
		if own := byName[name]; Live(own) {
			holders[i] = own
		} else if len(byFold) > 0 {
			holders[i].Link = onlyLink(byFold[name.String()], own.Link)
		}
	}
	return holders
}

// onlyLink returns the one link among alike that is not deleted. A deleted link that still holds its
// key for someone else counts against it, so that visitors of that key are not sent to a stranger.
func onlyLink(alike []*link.Link, deleted *link.Link) (only *link.Link) {
	for _, l := range alike {
		if l.Deleted() {
			continue
		}
		if only != nil {
			return nil
		}
		only = l
	}
	if only == nil || len(alike) > MostAlike {
		return nil
	}
	for _, l := range append([]*link.Link{deleted}, alike...) {
		if l != nil && l != only && (l.Blocked || l.Workspace != "" && l.Workspace != only.Workspace) {
			return nil
		}
	}
	return only
}
