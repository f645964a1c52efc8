package keyrow

import (
	"slices"

	"waypost/shared/link"
	"waypost/shared/store"
)

// MostAlike is how many rows with one Fold a lookup considers. A store reads one more, to tell that there are too many.
const MostAlike = 8

// Fold returns the folded name under which the row is also indexed, or "" if only its own name finds it.
func (r Row) Fold() string {
	if r.Kind == Poll || r.Kind == Room {
		return ""
	}
	if folded := r.Folded(); folded != r.Name && (r.Kind == Alias || r.Link.IgnoresCase()) {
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

// Live reports whether h is neither empty nor a deleted link.
func Live(h store.Holder) bool { return h.IsPage() || h.Link != nil && !h.Link.Deleted() }

// Fitting computes the result of store.Keys.Find from the rows that have one of the names as their name or Fold.
// A row may be among them twice.
func Fitting(names []link.Name, found []store.Holder) []store.Holder {
	byName := make(map[link.Name]store.Holder, len(found))
	byFold := map[string][]store.Holder{}
	for _, h := range found {
		row := Of(h)
		if _, seen := byName[row.Name]; !seen && row.Fold() != "" {
			byFold[row.Fold()] = append(byFold[row.Fold()], h)
		}
		byName[row.Name] = h
	}
	holders := make([]store.Holder, len(names))
	for i, name := range names {
		if own := byName[name]; Live(own) {
			holders[i] = own
		} else if len(byFold) > 0 {
			holders[i] = onlyLive(byFold[name.String()], own)
		}
	}
	return holders
}

// onlyLive returns the one among alike that is Live. A deleted link that still holds its
// key for someone else counts against it, so that visitors of that key are not sent to a stranger.
func onlyLive(alike []store.Holder, deleted store.Holder) store.Holder {
	first := slices.IndexFunc(alike, Live)
	if first < 0 || len(alike) > MostAlike || slices.ContainsFunc(alike[first+1:], Live) {
		return store.Holder{}
	}
	only := alike[first]
	workspace, _ := only.Owner()
	for _, h := range append([]store.Holder{deleted}, alike...) {
		if l := h.Link; l != nil && h != only && (l.Blocked || l.Workspace != "" && l.Workspace != workspace) {
			return store.Holder{}
		}
	}
	return only
}
