package poll

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// Entry is a question from the audience.
type Entry struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Upvotes  int64  `json:"upvotes"`
	Answered bool   `json:"answered"`
	// Approved is false while a moderated poll holds the entry back. Only its author and the owner see it then.
	Approved  bool      `json:"approved"`
	CreatedAt time.Time `json:"created_at"`
}

// An entry has the counter "'ID/TIME/TEXT", and three more that are named by one of these letters and its id.
const (
	approvedPrefix = "s"
	upvotesPrefix  = "u"
	answeredPrefix = "a"

	entryIDBytes = 8
)

// questions is the kind in which each new entry and each upvote is a ballot of its own.
type questions struct{ withoutOptions }

func (questions) info() KindInfo {
	return KindInfo{Name: Questions, Label: "Questions from the audience", Badge: "Q&A", Script: "upvote.js"}
}

func (questions) cleanSettings(p *Poll) error {
	if p.AllowChange {
		return fault.Invalid("allow_change", "Questions and upvotes cannot be changed.")
	}
	return nil
}

func (questions) instruction(*Poll) i18n.Message { return i18n.M("Your question") }

func (questions) readForm(_ *Poll, form url.Values) (Answer, Places, error) {
	return Answer{Question: form.Get("text"), Upvote: form.Get("upvote")}, nil, nil
}

func (questions) encode(p *Poll, _ Answer) (Marks, error) {
	return "", fault.New(fault.InvalidRequest, "This poll takes questions and upvotes. Send them to /api/v1/polls/%s/entries.", p.ID)
}

func (questions) count(_ *Poll, t Tally, r *Results) {
	r.Entries = slices.DeleteFunc(t.Entries(), func(e Entry) bool { return !e.Approved })
	for _, e := range r.Entries {
		r.Total += e.Upvotes
	}
}

var errTakesNoEntries = fault.New(fault.InvalidRequest, "This poll takes no questions from the audience.")

// NoEntry is the error for an entry that does not exist, or that the caller may not see.
func NoEntry() error {
	return fault.Translated(fault.NotFound, i18n.M("This question does not exist, or was removed."))
}

// NewEntry checks a question, and returns it with its ballot. The same key and text give the same id.
func (p *Poll) NewEntry(typed, key string, now time.Time) (Entry, Marks, error) {
	if p.Kind != Questions {
		return Entry{}, "", errTakesNoEntries
	}
	text, err := cleanTyped("text", "A question", typed, MaxEntry)
	if err != nil {
		return Entry{}, "", err
	}
	sum := sha256.Sum256([]byte(key + "\n" + text))
	e := Entry{ID: hex.EncodeToString(sum[:entryIDBytes]), Text: text, Approved: !p.Moderated, CreatedAt: time.UnixMilli(now.UnixMilli()).UTC()}
	marks := textPrefix + e.ID + "/" + strconv.FormatInt(now.UnixMilli(), 10) + "/" + packText(text)
	if e.Approved {
		marks += " " + approvedPrefix + e.ID
	}
	return e, Marks(marks), nil
}

// AskerPrefix and a voter's id name the counter of that voter's entries, which the stores keep within MaxEntriesEach.
// It does not say which entries they are.
const AskerPrefix = "q"

// AskedBy adds the voter's counter to the ballot of an entry.
func (m Marks) AskedBy(voter string) Marks { return m + " " + AskerPrefix + Marks(voter) }

// Asker returns the counter that AskedBy added, or "".
func (m Marks) Asker() Mark {
	if voter := m.note(AskerPrefix); voter != "" {
		return Mark(AskerPrefix + voter)
	}
	return ""
}

// Upvote returns the ballot of an upvote, and the counter that must exist for it to count.
func (p *Poll) Upvote(entryID string) (marks Marks, needs Mark, err error) {
	if p.Kind != Questions {
		return "", "", errTakesNoEntries
	}
	if id, err := hex.DecodeString(entryID); err != nil || len(id) != entryIDBytes {
		return "", "", NoEntry()
	}
	return Marks(upvotesPrefix + entryID), Mark(approvedPrefix + entryID), nil
}

// Entries lists all the entries, approved or not: open ones before answered ones, then by upvotes, then oldest first.
func (t Tally) Entries() []Entry {
	entries, listed := []Entry{}, map[string]int{}
	for mark := range t.Counts {
		e, isEntry := mark.entry()
		if !isEntry {
			continue
		}
		e.Upvotes = t.Counts[Mark(upvotesPrefix+e.ID)]
		e.Approved, e.Answered = t.Counts[Mark(approvedPrefix+e.ID)] != 0, t.Counts[Mark(answeredPrefix+e.ID)] != 0
		// A request that is repeated after its key is forgotten has the same id, and a later time.
		if i, twice := listed[e.ID]; !twice {
			listed[e.ID], entries = len(entries), append(entries, e)
		} else if e.CreatedAt.Before(entries[i].CreatedAt) {
			entries[i] = e
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(oneIf(a.Answered), oneIf(b.Answered)), cmp.Compare(b.Upvotes, a.Upvotes), a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID))
	})
	return entries
}

// entry returns the id, time and text in an entry's mark.
func (m Mark) entry() (Entry, bool) {
	rest, isText := strings.CutPrefix(string(m), textPrefix)
	id, rest, _ := strings.Cut(rest, "/")
	at, packed, complete := strings.Cut(rest, "/")
	if !isText || !complete {
		return Entry{}, false
	}
	milliseconds, _ := strconv.ParseInt(at, 10, 64) // only NewEntry writes it
	return Entry{ID: id, Text: unpackText(packed), CreatedAt: time.UnixMilli(milliseconds).UTC()}, true
}

func oneIf(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
