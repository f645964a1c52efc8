// Package rollup sums a workspace's clicks of one UTC day, and makes exact statistics from such sums and from
// single clicks. It does no I/O: a store keeps the rollups, and knows which of its clicks each one lacks.
//
// A rollup counts by the quarter of an hour, because every time zone's days and hours begin on one.
// Beside its sums it has each click in a few bytes, from which any selection of links, filters and groups is counted.
package rollup

import (
	"time"

	"waypost/shared/click"
)

// QuarterMillis is the length of a quarter of an hour.
const QuarterMillis = 15 * 60 * 1000

const quartersPerDay = click.DayMillis / QuarterMillis

// Format names the encoding of the rollups that this program reads and writes. A store ignores
// a rollup of another format and builds it again, so a new dimension needs no migration of them.
func Format() int64 {
	const version = 3
	return version<<16 | int64(len(click.Dimensions()))
}

// Header is what a store must know of a rollup to decide whether to read it or to build it again.
type Header struct {
	// Day counts UTC days since 1970.
	Day int64
	// Clicks is how many were summed, and First and Last are the earliest and latest of them, in Unix milliseconds.
	Clicks, First, Last int64
	// Open says that the day had not ended. Such a rollup keeps its visitors, so that later clicks can be added to it.
	Open bool
	// TooLarge says that the sums did not fit in memory. The rollup is empty, and its day is counted click by click.
	TooLarge bool
}

func (h Header) hasColumns() bool { return !h.TooLarge && h.Clicks <= maxColumnClicks }

// Rollup is the sums of one day.
type Rollup struct {
	Header
	// Totals has the clicks and visitors of each quarter, and the rankings of the whole day.
	Totals []byte
	// Quarters has the rankings of each quarter, and Visitors who came in each. A store reads them only for a use of Detail.
	Quarters, Visitors []byte
	// Columns has each click's minute and names. A store reads it only for a use of Columns.
	Columns []byte
}

// Scan passes clicks to visit, which does not keep them.
type Scan func(visit func(*click.Click)) error

const (
	// MinClicks is the fewest that are worth summing. Fewer are as quick to count.
	MinClicks = 1000
	// MaxClicks is the most that are summed. A day that took longer than a run may last would keep every older day from its turn.
	MaxClicks = 16_000_000
	// maxOpenClicks is the most clicks of a day that are summed again and again while it lasts.
	maxOpenClicks = 2_000_000
	// maxColumnClicks is the most clicks of a day that are kept in columns, which bounds the memory for building and reading those.
	maxColumnClicks = 2_000_000
	// settleTime is how long after its end a day still counts as open, since edges ship clicks a little late.
	settleTime = 10 * time.Minute
)

// IsOpen reports whether clicks of the day are still expected.
func IsOpen(day int64, now time.Time) bool {
	return now.Add(-settleTime).UnixMilli() < (day+1)*click.DayMillis
}

// Due reports whether a day should be summed, given its rollup, if any, and the number of clicks that this lacks.
// An open day waits until it has grown by a sixteenth, so that the work stays proportional to its clicks.
func (h Header) Due(missing int64, now time.Time) bool {
	if IsOpen(h.Day, now) {
		return missing >= max(MinClicks, h.Clicks/16) && h.Clicks+missing <= maxOpenClicks
	}
	return h.Clicks+missing <= MaxClicks && (h.Open || missing > 0 && h.Clicks+missing >= MinClicks)
}
