package poll

import (
	"net/url"
	"strings"
)

// Answer is what a voter sends. Each kind of poll reads its own fields.
type Answer struct {
	// Options is the ballot of a choice, a ranking or a rating, whose value 1 is option 0.
	Options Ballot
	Words   []string
	// Nickname is optional, and only a quiz keeps it.
	Nickname string
	// Question is the text of a new entry, and Upvote the id of an existing one. A poll of questions takes either.
	Question, Upvote string
}

// ReadAnswer parses the ballot page's form. It may return places and text with an error, so that the form can be shown again as it was sent.
func (p *Poll) ReadAnswer(form url.Values) (Answer, Places, error) {
	return p.Kind.rules().readForm(p, form)
}

// Encode checks an answer, and returns it as the stores see it. Entries and upvotes have NewEntry and Upvote instead.
func (p *Poll) Encode(a Answer) (Marks, error) { return p.Kind.rules().encode(p, a) }

// Answer returns the answer that Encode made the marks from.
func (m Marks) Answer() Answer {
	a := Answer{Options: m.Ballot(), Nickname: unpackText(m.note(nicknameNote))}
	for mark := range m.All() {
		if word, isText := strings.CutPrefix(string(mark), textPrefix); isText && !strings.Contains(word, "/") {
			a.Words = append(a.Words, unpackText(word))
		}
	}
	return a
}
