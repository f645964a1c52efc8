package store

import (
	"slices"

	"waypost/shared/poll"
)

// TallyCopy is a tally in the catalog. Most are only the Tally. What would make one record too large is in pieces.
type TallyCopy struct {
	poll.Tally
	// CountPieces holds the counts in place of the Tally, if it grew far past poll.MaxCounters before there was that limit.
	CountPieces []string `json:"count_pieces,omitempty"`

	// A tally of more than ArchivedVoters ballots has its voters in VoterPieces, oldest first, and then in RecentVoters.
	VoterPieces  []string       `json:"voter_pieces,omitempty"`
	RecentVoters poll.VoterList `json:"recent_voters,omitempty"`
	// Listed is the number of ballots in those two, replaced ones included.
	Listed int64 `json:"listed,omitempty"`
	// Exact says that they are the voters at the Tally's stamp, so that later votes can be appended.
	Exact bool `json:"exact,omitempty"`
}

// Pieces lists the ids of all its pieces.
func (c TallyCopy) Pieces() []string { return slices.Concat(c.CountPieces, c.VoterPieces) }

// TallyPiece is a part of a TallyCopy. It never changes, and is stored before the copy that names it.
type TallyPiece struct {
	ID     string              `json:"id"`
	Poll   string              `json:"piece_of"`
	Counts map[poll.Mark]int64 `json:"counts,omitempty"`
	Voters poll.VoterList      `json:"voter_list,omitempty"`
}
