// Package backup copies a whole installation into one archive, and from there into empty stores of either set-up.
//
// An archive is gzip, whose checksum covers it all, around lines of JSON: a header, the entries, and last their counts.
package backup

import (
	"encoding/json"
	"fmt"
	"time"

	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

const (
	formatName = "waypost-backup"
	// formatVersion is incremented with every change to an entry, and to the stored form of anything in one.
	formatVersion = 3
)

type header struct {
	Format    string    `json:"format"`
	Version   int64     `json:"version"`
	CreatedAt time.Time `json:"created_at"`
}

// entry is one line: a link with its spent visits, a poll with its tally, a piece of the next poll's tally, a room, an alias,
// a record, some clicks and conversions, or the end. Visits is absent where the live store had none, and the archived copy among the records is
// the latest. In version 1 the same went for Tally, which had no pieces however large it was.
type entry struct {
	Link   *link.Link   `json:"link,omitempty"`
	Visits *link.Visits `json:"visits,omitempty"`

	Poll       *poll.Poll        `json:"poll,omitempty"`
	Tally      *store.TallyCopy  `json:"tally,omitempty"`
	TallyPiece *store.TallyPiece `json:"tally_piece,omitempty"`

	Room  *room.Room  `json:"room,omitempty"`
	Alias *link.Alias `json:"alias,omitempty"`

	Record    *record     `json:"record,omitempty"`
	Analytics *click.Part `json:"analytics,omitempty"`
	End       *Contents   `json:"end,omitempty"`
}

// record is a row of one of the catalog's tables.
type record struct {
	Table     string          `json:"table"`
	ID        string          `json:"id"`
	Unique    string          `json:"unique,omitempty"`
	Workspace string          `json:"workspace,omitempty"`
	User      string          `json:"user,omitempty"`
	ExpiresAt time.Time       `json:"expires_at,omitzero"`
	Revision  int64           `json:"revision"`
	Body      json.RawMessage `json:"body"`
}

// Contents counts what an archive holds.
type Contents struct {
	// Links includes the deleted ones that still hold their keys.
	Links       int64 `json:"links"`
	Polls       int64 `json:"polls"`
	Records     int64 `json:"records"`
	Clicks      int64 `json:"clicks"`
	Conversions int64 `json:"conversions,omitempty"`
}

func (c *Contents) count(e entry) {
	switch {
	case e.Link != nil:
		c.Links++
	case e.Poll != nil:
		c.Polls++
	case e.Record != nil, e.Room != nil, e.Alias != nil:
		c.Records++
	case e.Analytics != nil:
		c.Clicks += int64(len(e.Analytics.Clicks))
		c.Conversions += int64(len(e.Analytics.Conversions))
	}
}

func (c Contents) String() string {
	text := fmt.Sprintf("links: %d, polls: %d, clicks: %d, accounts and other records: %d", c.Links, c.Polls, c.Clicks, c.Records)
	if c.Conversions > 0 {
		text += fmt.Sprintf(", conversions: %d", c.Conversions)
	}
	return text
}
