// Package keyrow is the form in which both catalogs keep what holds a name: its indexed values beside its JSON.
package keyrow

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// Kind says what a row holds.
type Kind string

// The kinds of row. Deleted is a link that is kept only to hold its name.
const (
	Link    Kind = "link"
	Deleted Kind = "deleted"
	Poll    Kind = "poll"
	Room    Kind = "room"
	Alias   Kind = "alias"
)

// Row is what is indexed of a holder.
type Row struct {
	store.Holder
	link.Name
	Kind                 Kind
	ID, Workspace        string
	Revision             int64
	CreatedAt, ReleaseAt time.Time
}

// OfLink returns a link's row.
func OfLink(l *link.Link) Row {
	kind := Link
	if l.Deleted() {
		kind = Deleted
	}
	return Row{
		Holder: store.Holder{Link: l}, Name: l.Name, Kind: kind, ID: l.ID, Workspace: l.Workspace,
		Revision: l.Revision, CreatedAt: l.CreatedAt, ReleaseAt: l.ReleaseAt(),
	}
}

// OfPoll returns a poll's row.
func OfPoll(p *poll.Poll) Row {
	return Row{
		Holder: store.Holder{Poll: p}, Name: p.Name(), Kind: Poll, ID: p.ID, Workspace: p.Workspace,
		Revision: p.Revision, CreatedAt: p.CreatedAt, ReleaseAt: p.ReleaseAt(),
	}
}

// OfRoom returns a room's row.
func OfRoom(r *room.Room) Row {
	return Row{
		Holder: store.Holder{Room: r}, Name: r.Name(), Kind: Room, ID: r.ID, Workspace: r.Workspace,
		Revision: r.Revision, CreatedAt: r.CreatedAt, ReleaseAt: r.ReleaseAt(),
	}
}

// OfAlias returns an alias's row.
func OfAlias(a *link.Alias) Row {
	return Row{Holder: store.Holder{Alias: a}, Name: a.Name, Kind: Alias, ID: a.ID, Workspace: a.Workspace, CreatedAt: a.CreatedAt}
}

// Of returns the row of a holder that is not empty.
func Of(h store.Holder) Row {
	switch {
	case h.Poll != nil:
		return OfPoll(h.Poll)
	case h.Room != nil:
		return OfRoom(h.Room)
	case h.Alias != nil:
		return OfAlias(h.Alias)
	}
	return OfLink(h.Link)
}

// Body returns the JSON of what the row holds.
func (r Row) Body() (body []byte, err error) {
	switch r.Kind {
	case Poll:
		body, err = json.Marshal(r.Poll)
	case Room:
		body, err = json.Marshal(r.Room)
	case Alias:
		body, err = json.Marshal(r.Alias)
	case Link, Deleted:
		body, err = json.Marshal(r.Link)
	}
	if err != nil {
		return nil, fmt.Errorf("encoding %s %s: %w", r.Kind, r.ID, err)
	}
	return body, nil
}

// Decode reads what Body wrote.
func Decode(kind Kind, body []byte) (h store.Holder, err error) {
	switch kind {
	case Poll:
		err = json.Unmarshal(body, &h.Poll)
	case Room:
		err = json.Unmarshal(body, &h.Room)
	case Alias:
		err = json.Unmarshal(body, &h.Alias)
	case Link, Deleted:
		err = json.Unmarshal(body, &h.Link)
	default:
		err = errors.New("this release knows no such kind")
	}
	if err != nil {
		return store.Holder{}, fmt.Errorf("reading a stored %s: %w", kind, err)
	}
	return h, nil
}

// Links returns the links of holders that are all links, and passes err on.
func Links(holders []store.Holder, err error) ([]link.Link, error) {
	links := make([]link.Link, len(holders))
	for i, h := range holders {
		links[i] = *h.Link
	}
	return links, err
}

// Polls returns the polls of holders that are all polls, and passes err on.
func Polls(holders []store.Holder, err error) ([]poll.Poll, error) {
	polls := make([]poll.Poll, len(holders))
	for i, h := range holders {
		polls[i] = *h.Poll
	}
	return polls, err
}

// Rooms returns the rooms of holders that are all rooms, and passes err on.
func Rooms(holders []store.Holder, err error) ([]room.Room, error) {
	rooms := make([]room.Room, len(holders))
	for i, h := range holders {
		rooms[i] = *h.Room
	}
	return rooms, err
}

// First returns the one result of a lookup, or store.ErrNotFound.
func First[T any](found []T, err error) (first T, _ error) {
	if err != nil {
		return first, err
	}
	if len(found) == 0 {
		return first, store.ErrNotFound
	}
	return found[0], nil
}

// InOrder returns the holder of each name, from among those found.
func InOrder(names []link.Name, found []store.Holder) []store.Holder {
	byName := make(map[link.Name]store.Holder, len(found))
	for _, h := range found {
		byName[h.Name()] = h
	}
	holders := make([]store.Holder, len(names))
	for i, name := range names {
		holders[i] = byName[name]
	}
	return holders
}

// OfLinks returns the row of each link.
func OfLinks(links []link.Link) []Row {
	rows := make([]Row, len(links))
	for i := range links {
		rows[i] = OfLink(&links[i])
	}
	return rows
}

// CreatedOne turns the outcome of creating one row into an error.
func CreatedOne(taken []bool, err error) error {
	if err == nil && taken[0] {
		return store.ErrExists
	}
	return err
}
