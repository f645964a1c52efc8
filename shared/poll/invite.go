package poll

import (
	"slices"
	"strconv"
	"strings"

	"waypost/shared/secret"
)

// Limits of invites: in one request, and for one poll.
const (
	MaxInvitesAtOnce = 1000
	MaxInvites       = 10_000
)

const invitePrefix = "wpi"

// Invites is the hashes of the invites that were made together. Each token names its
// set, so making a thousand is one write and checking one is one read.
type Invites struct {
	// ID starts with InvitesPrefix.
	ID     string   `json:"id"`
	Hashes []string `json:"hashes"`
}

// InvitesPrefix starts the id of every set of invites of a poll, and of no other.
func InvitesPrefix(pollID string) string { return pollID + "/" }

// NewInvites makes a set of count tokens. made is the number of invites that the poll already has.
func NewInvites(pollID string, made, count int) (set Invites, tokens []string) {
	number := strconv.Itoa(made)
	set.ID = InvitesPrefix(pollID) + number
	for range count {
		token := secret.NewToken(invitePrefix + number)
		tokens, set.Hashes = append(tokens, token), append(set.Hashes, secret.Hash(token))
	}
	return set, tokens
}

// InvitesID returns the id of the set that a token claims to be from, and whether it has the form of an invite.
func InvitesID(pollID, token string) (string, bool) {
	head, _, _ := strings.Cut(token, "_")
	number, prefixed := strings.CutPrefix(head, invitePrefix)
	_, err := strconv.ParseUint(number, 10, 16)
	return InvitesPrefix(pollID) + number, prefixed && err == nil
}

// Has reports whether the token is one of the set.
func (s Invites) Has(token string) bool { return slices.Contains(s.Hashes, secret.Hash(token)) }
