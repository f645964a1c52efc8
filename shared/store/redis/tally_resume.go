package redis

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"strconv"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	// resumeStep is how many counters and voters one script writes.
	resumeStep = 2000
	// resumeRestarts is how often a resumption starts again, after a wipe or for another copy, before it gives up.
	resumeRestarts = 5
)

//go:embed tally_resume.lua
var resumeSource string

func (t *tallies) Resume(ctx context.Context, g poll.Gate, from poll.Tally) error {
	return t.ResumeParts(ctx, g, store.OnePart(from))
}

func (t *tallies) ResumeParts(ctx context.Context, g poll.Gate, from store.TallyParts) error {
	for at, restarts := 0, 0; at < from.Len; {
		part, err := from.Get(ctx, at)
		if err != nil {
			return err
		}
		next, err := t.resumePart(ctx, g, from, at, part)
		if err != nil {
			return err
		}
		if next <= at {
			if restarts++; restarts > resumeRestarts {
				return fault.Away(errors.New("resuming a tally in Redis was interrupted again and again"))
			}
		}
		at = next
	}
	return nil
}

// resumePart writes one part, and returns the index of the part that Redis needs next.
func (t *tallies) resumePart(ctx context.Context, g poll.Gate, from store.TallyParts, index int, part poll.Tally) (next int, err error) {
	pairs := make([]any, 0, 2*(len(part.Counts)+len(part.Voters)))
	for mark, count := range part.Counts {
		pairs = append(pairs, string(mark), count)
	}
	for voter, marks := range part.Voters {
		pairs = append(pairs, voter, string(marks))
	}
	stem := t.stem(g.Poll)
	for run, counts := "", len(part.Counts); ; counts = max(counts-resumeStep, 0) {
		step := pairs[:min(len(pairs), 2*resumeStep)]
		pairs = pairs[len(step):]
		args := append([]any{
			from.ID, from.Len, index, run, rand.Text(), len(pairs) == 0,
			g.Revision, g.Shape, g.Deadline, g.DropAt, g.AllowChange, from.Epoch, from.Version, from.Ballots, min(counts, resumeStep),
		}, step...)
		reply, err := t.resume.Run(ctx, t.rdb, append(tallyKeys(stem), stem+"loading"), args...).StringSlice()
		if err != nil {
			return 0, failure(err)
		}
		if next, err = strconv.Atoi(reply[1]); err != nil || next != index || len(pairs) == 0 || (run != "" && run != reply[0]) {
			return next, err
		}
		run = reply[0]
	}
}
