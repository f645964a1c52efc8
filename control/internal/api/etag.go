package api

import "waypost/control/internal/input"

// Conditional is the header that makes a change depend on what the client last read.
type Conditional struct {
	IfMatch input.IfMatch `header:"If-Match" doc:"The ETag that was last read. After any change since then, the answer is 412 changed_meanwhile."`
}

// editOn is a conditional edit of the link or poll in the path, and tagged is an answer with an ETag.
type (
	editOn[T any] struct {
		ByID
		Conditional
		Body T
	}
	tagged[T any] struct {
		ETag string `header:"ETag" doc:"For If-Match. It changes with each edit, and not with clicks or votes."`
		Body T
	}
)

// answerTagged is answer for a link or a poll at a revision.
func answerTagged[T any](body T, revision int64, err error) (*tagged[T], error) {
	return &tagged[T]{ETag: input.ETag(revision), Body: body}, err
}
