package store

import (
	"context"
	"fmt"
	"time"

	"waypost/shared/poll"
)

const (
	// MaxVotes is the most votes in one call of Cast.
	MaxVotes = 2048
	// KeyLife is how long a vote's Key is remembered, at least.
	KeyLife = time.Hour
	// ArchivedVoters is the most ballots with which a tally is archived whole, with its voters.
	// A larger one logs its votes, so that only the new ones need archiving.
	ArchivedVoters = poll.MaxInvites
)

// Tallies holds the votes. Each method but the two that iterate is atomic for one poll. Until a
// poll's tally is resumed, all that need it return ErrNotFound: nothing starts from zero by itself.
type Tallies interface {
	// Cast counts batches of different polls, and sets each batch's Err and each vote's Outcome.
	// It first adopts a batch's gate if that is newer than the tally's, so a batch may be empty.
	// No vote is counted twice, whatever happens to the connection.
	Cast(ctx context.Context, batches []Batch)
	// Hold reports whether the tally has no ballots. If so it rejects votes with the outcome Changing,
	// for MarkerLife or until it adopts a gate newer than this one.
	Hold(ctx context.Context, gate poll.Gate) (empty bool, err error)
	// SetCounters gives counters these values, also after the deadline. It raises the version and adds no ballot.
	// A counter of text can only be set to 0, which makes room for another.
	SetCounters(ctx context.Context, pollID string, counters map[poll.Mark]int64) error
	// Clock returns the time by which the store decides the poll's votes. It needs no tally.
	Clock(ctx context.Context, pollID string) (Clock, error)
	// Read returns the tally without its voters. If its stamp is known, it leaves out the counts too.
	Read(ctx context.Context, pollID string, known poll.Stamp) (poll.Tally, error)
	// Summary returns the tally without its counts and voters.
	Summary(ctx context.Context, pollID string) (poll.Tally, error)
	// Ballot returns a voter's ballot, which is empty if they have none.
	Ballot(ctx context.Context, pollID, voter string) (poll.Marks, error)
	// Export returns the tally with all its voters. That holds up other polls if it has more than ArchivedVoters.
	Export(ctx context.Context, pollID string) (poll.Tally, error)
	// EachVoter visits every voter who had voted before the call, some at a time, with a ballot that they had during it.
	EachVoter(ctx context.Context, pollID string, visit func(poll.VoterList) error) error
	// EachChange visits the ballots that voters cast between two states of a tally, in order. It returns ErrStale,
	// perhaps after some visits, if the log lacks any: it starts above ArchivedVoters ballots, and drops what is archived.
	EachChange(ctx context.Context, pollID string, since, until poll.Stamp, visit func(poll.VoterList) error) error
	// Resume sets a poll's gate and tally, exactly as given, unless it has them.
	Resume(ctx context.Context, gate poll.Gate, from poll.Tally) error
	// ResumeParts is Resume for a tally of any size. Nobody sees the tally before it is whole.
	ResumeParts(ctx context.Context, gate poll.Gate, from TallyParts) error
	// Archive passes the tallies that changed to save, and passes each again until save has succeeded for its
	// latest state. Those of up to ArchivedVoters ballots have their voters. Several callers may run at once.
	Archive(ctx context.Context, save func(poll.Tally) error) error
	Delete(ctx context.Context, pollID string) error
}

// Clock is the store's time, and the revision of the gate that it has at that time, or -1 if it has no tally.
type Clock struct {
	Now      time.Time
	Revision int64
}

// TallyParts is a tally that is read one part at a time.
type TallyParts struct {
	// ID is equal only for identical parts, so that those who resume a tally at once can share the work.
	ID string
	poll.Stamp
	Ballots int64
	// Len is at least 1.
	Len int
	// Get returns a part's counts and voters. A mark is in one part only; a voter has the ballot of the last part that names them.
	Get func(ctx context.Context, i int) (poll.Tally, error)
}

// OnePart returns a whole tally as parts.
func OnePart(t poll.Tally) TallyParts {
	return TallyParts{
		ID: fmt.Sprint(t.Stamp), Stamp: t.Stamp, Ballots: t.Ballots, Len: 1,
		Get: func(context.Context, int) (poll.Tally, error) { return t, nil },
	}
}

// Batch is votes on one poll, all checked against the revision that Gate is from.
type Batch struct {
	Gate  poll.Gate
	Votes []*Vote
	// Err is ErrNotFound if nothing was counted because the tally must be resumed.
	// After any other error, either all the votes were decided or none.
	Err error
}

// Vote is one ballot on its way to the tally.
type Vote struct {
	Marks poll.Marks
	// Voter is empty where anyone may vote again and again.
	Voter string
	// Unseen guarantees that Voter was generated for this vote, so the store need not look it up.
	Unseen bool
	// Key is the same in every copy of a vote that its client sends, or empty.
	Key string
	// Barred marks a vote that must not count, but is answered as Repeated or Closed if it is either.
	Barred bool
	// Needs, if not empty, is a counter that must not be zero. Only a gate with MaxTexts may have such votes.
	Needs poll.Mark

	Outcome Outcome
	// FirstLen is set with Repeated: the number of options in the copy that was counted.
	FirstLen int
}

// Outcome is what became of a vote. The values are listed in the order in which they are tested.
type Outcome byte

// The outcomes. Only Replaced and Counted change the tally, and only their keys are remembered.
const (
	Repeated Outcome = 'r' // a vote with this Key was counted before
	Closed   Outcome = 'c' // the deadline has passed, by the store's clock
	Changing Outcome = 'e' // the tally is on hold, or its gate has another shape
	Full     Outcome = 'f' // the tally had poll.MaxCounters counters before this batch
	Barred   Outcome = 'b'
	Missing  Outcome = 'm' // the counter that the vote needs is zero
	Refused  Outcome = 'v' // the voter has a ballot, and may not change it
	TooMany  Outcome = 'q' // the voter has asked poll.MaxEntriesEach questions
	NoRoom   Outcome = 'l' // the vote would take the tally past its limit of texts or players
	Replaced Outcome = 'p'
	Counted  Outcome = 'k'
)
