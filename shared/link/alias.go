package link

import (
	"cmp"
	"time"
)

// Address is where the owner of a poll or a room wants it to be found. Its id on the default domain finds it too.
type Address struct {
	Domain string `json:"domain,omitempty"`
	Alias  string `json:"alias,omitempty"`
}

// NameOf returns the name to publish for the poll or the room that has this address and the id.
func (a Address) NameOf(id string) Name { return Name{Domain: a.Domain, Key: cmp.Or(a.Alias, id)} }

// Alias holds the name of an Address among the keys, and leads to its poll or room. It never changes.
type Alias struct {
	ID string `json:"id"`
	// Name is not embedded, so that an edge that knows no aliases cannot read this as a link with that key.
	Name Name `json:"name"`
	// Target is the id of the poll or the room.
	Target    string    `json:"target"`
	Workspace string    `json:"workspace,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}
