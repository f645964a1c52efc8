package lookup

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"sync/atomic"
	"unsafe"

	"waypost/edge/internal/clicks"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// inlineSize is the size of an Entry with its bytes behind it. It is a whole number of the processor's cache lines, and one of Go's allocation sizes.
const inlineSize = 320

// Entry is a link, a poll or a room, compiled for serving. Its exported fields are read-only.
type Entry struct {
	// Location is a link's destination, and Owner what its clicks belong to.
	Location []byte
	Owner    clicks.Owner
	// ExpiresAt is in Unix milliseconds, or 0 for never.
	ExpiresAt int64
	// Options is nil for a plain link.
	Options *link.Options
	// Poll and Room are nil for a link.
	Poll *poll.Poll
	Room *room.Room
	// blockedCheck caches Sites.Blocks: the blocklist's version, and in the lowest bit the answer.
	blockedCheck atomic.Uint32

	// evicted says that the cache has dropped or replaced the entry.
	evicted  atomic.Bool
	hash     uint64
	name     []byte
	revision int64
	freshness
}

// newEntry returns an entry and room for its bytes. For a typical link they are one allocation, which saves a hit a CPU cache miss.
func newEntry(size int) (*Entry, []byte) {
	type inline struct {
		Entry
		room [inlineSize - unsafe.Sizeof(Entry{})]byte
	}
	if size > len(inline{}.room) {
		return new(Entry), make([]byte, 0, size)
	}
	u := new(inline)
	return &u.Entry, u.room[:0]
}

// newPointer returns an entry that only says which other name is meant by name. It keeps that in Location.
func newPointer(name, meant string) *Entry {
	e, data := newEntry(len(name) + len(meant))
	data = append(append(data, name...), meant...)
	e.name, e.Location = data[:len(name)], data[len(name):]
	return e
}

func (e *Entry) isPointer() bool { return e.Owner == nil && !e.IsPage() }

// IsPage reports whether the entry is a poll or a room.
func (e *Entry) IsPage() bool { return e.Poll != nil || e.Room != nil }

// PageName returns the name under which a poll or a room is published.
func (e *Entry) PageName() link.Name {
	return store.Holder{Poll: e.Poll, Room: e.Room}.Address().NameOf(e.Key())
}

// OpenOn reports whether the entry's workspace may have keys on the domain.
func (e *Entry) OpenOn(domain *link.Domain) bool {
	if e.IsPage() {
		workspace, _ := store.Holder{Poll: e.Poll, Room: e.Room}.Owner()
		return domain.OpenTo(workspace)
	}
	_, workspace, _, _ := e.Owner.Fields()
	return domain.OpenTo(string(workspace))
}

// Key returns the key of the link, or the id of the poll or the room, which may differ from the one that was looked up.
func (e *Entry) Key() string {
	_, key, _ := bytes.Cut(e.name, []byte("/"))
	return string(key)
}

// LinkID returns the id of the link.
func (e *Entry) LinkID() string {
	id, _, _, _ := e.Owner.Fields()
	return string(id)
}

// Destinations lists every URL that the link can lead to.
func (e *Entry) Destinations() []string {
	l := link.Link{URL: string(e.Location)}
	if e.Options != nil {
		l.Options = *e.Options
	}
	return l.Destinations()
}

// A shared value is a version byte, a kind byte, and then a poll's or a room's JSON, the name that an alias leads to,
// or for a link its revision and expiry (8 bytes each), its URL's length (2), its Owner, its URL, and its
// options' JSON if it has any. An edge treats a version or a kind that it does not know as a miss.
const (
	valueVersion = 1
	kindLink     = 'L'
	kindPoll     = 'Q' // an edge that knows no hidden results, runs or quizzes writes 'P', and drops those fields
	kindRoom     = 'R'
	kindAlias    = 'A'
	linkHead     = 20
)

// encode returns the shared value for a holder, or "" when the name leads nowhere.
func encode(h store.Holder) (string, error) {
	switch {
	case h.Poll != nil:
		body, err := json.Marshal(h.Poll)
		return string(append([]byte{valueVersion, kindPoll}, body...)), err
	case h.Room != nil:
		body, err := json.Marshal(h.Room)
		return string(append([]byte{valueVersion, kindRoom}, body...)), err
	case h.Alias != nil:
		return string([]byte{valueVersion, kindAlias}) + link.Name{Key: h.Alias.Target}.String(), nil
	}
	l := h.Link
	if l == nil || l.Deleted() {
		return "", nil
	}
	var expiresAt int64
	if !l.ExpiresAt.IsZero() {
		expiresAt = max(l.ExpiresAt.UnixMilli(), 1)
	}
	value := append(make([]byte, 0, 128+len(l.URL)), valueVersion, kindLink)
	value = binary.LittleEndian.AppendUint64(value, uint64(l.Revision))
	value = binary.LittleEndian.AppendUint64(value, uint64(expiresAt))
	value = binary.LittleEndian.AppendUint16(value, uint16(len(l.URL)))
	value = append(clicks.AppendOwner(value, l.ID, l.Workspace, l.Domain), l.URL...)
	if l.Plain() {
		return string(value), nil
	}
	options, err := json.Marshal(l.Options)
	return string(append(value, options...)), err
}

// compile returns the entry for a shared value, or nil if it is not one.
func compile(name, value string) *Entry {
	if len(value) > 2 && value[0] == valueVersion && value[1] == kindAlias {
		return newPointer(name, value[2:])
	}
	if len(value) < linkHead || value[0] != valueVersion {
		return nil
	}
	e, data := newEntry(len(name) + len(value))
	data = append(append(data, name...), value...)
	e.name, data = data[:len(name)], data[len(name):]
	if data[1] == kindPoll {
		if json.Unmarshal(data[2:], &e.Poll) != nil || e.Poll == nil {
			return nil
		}
		e.revision = e.Poll.Revision
		return e
	}
	if data[1] == kindRoom {
		if json.Unmarshal(data[2:], &e.Room) != nil || e.Room == nil {
			return nil
		}
		e.revision = e.Room.Revision
		return e
	}
	e.revision, e.ExpiresAt = int64(binary.LittleEndian.Uint64(data[2:])), int64(binary.LittleEndian.Uint64(data[10:]))
	rest := data[linkHead:]
	_, _, _, owner := clicks.Owner(rest).Fields()
	end := owner + int(binary.LittleEndian.Uint16(data[18:]))
	if data[1] != kindLink || owner == 0 || end > len(rest) || (end < len(rest) && json.Unmarshal(rest[end:], &e.Options) != nil) {
		return nil
	}
	e.Owner, e.Location = rest[:owner], rest[owner:end]
	return e
}

// cost is what an entry adds to the process: itself, the cache's bookkeeping, and as
// much again, because Go's collector may let the heap grow to twice what is in use.
func (e *Entry) cost() int64 {
	const bookkeeping = 200
	size := cap(e.name)
	if e.Options != nil || e.IsPage() {
		size *= 3 // decoded as well
	}
	return 2 * int64(size+int(unsafe.Sizeof(*e))+bookkeeping)
}
