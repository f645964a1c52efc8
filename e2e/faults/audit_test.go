package faults

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"waypost/e2e/stack"
)

// These run when the workload has ended, so they read the ledger without its lock.

const (
	// slowestRefusal is twice what the longest wait for a silent part comes to on an idle machine.
	slowestRefusal = 10 * time.Second
	// usualHotLink bounds the median, and lag nine in ten. Both are far above the cost of a redirect, and below that of a wait.
	usualHotLink = lag / 3
)

// report judges how the requests were answered, and logs their latencies.
func (l *ledger) report(t *testing.T) {
	for _, k := range slices.Sorted(maps.Keys(kindNames())) {
		took := l.latencies(k)
		t.Logf("%-16v served %s; refused %s; unanswered %d", k, spread(took[served]), spread(took[refused]), len(took[unanswered]))
		if n := len(took[refused]); n > 0 && took[refused][n-1] > slowestRefusal {
			t.Errorf("%v: a 503 took %v", k, took[refused][n-1])
		}
		if (l.fault.stops|l.fault.strains)&k != 0 {
			continue
		}
		if n := len(took[refused]); n > 0 && k&(hotLinks|editedLink) != 0 {
			t.Errorf("%v: %d were refused, although memory holds the answer", k, n)
		}
		if n := len(took[served]); k == hotLinks && n > 0 && (took[served][n/2] > usualHotLink || took[served][n*9/10] >= lag) {
			t.Errorf("%v waited: half took %v or more, and a tenth %v", k, took[served][n/2], took[served][n*9/10])
		}
	}
	for _, breach := range l.breaches[:min(len(l.breaches), 5)] {
		t.Errorf("%s (one of %d breaches)", breach, len(l.breaches))
	}
}

// latencies returns, in order, how long the requests took that were sent or refused under the fault.
func (l *ledger) latencies(k kinds) map[outcome][]time.Duration {
	took := map[outcome][]time.Duration{}
	for _, a := range l.attempts {
		thawed := l.excused[a.at] && a.sent < mending && a.ended == mending && a.outcome != unanswered // so it says nothing of the server's speed
		if a.kind == k && !thawed && (a.sent == breaking || a.sent == broken || a.outcome != served) {
			took[a.outcome] = append(took[a.outcome], a.took)
		}
	}
	for _, each := range took {
		slices.Sort(each)
	}
	return took
}

func spread(sorted []time.Duration) string {
	n := len(sorted)
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (median %v, slowest %v)", n, sorted[n/2].Round(100*time.Microsecond), sorted[n-1].Round(time.Millisecond))
}

// clicks returns how many visits of some kinds were redirected, and how many got no answer.
func (l *ledger) clicks(k kinds) (told, unsure int) {
	for _, a := range l.attempts {
		if a.kind&k != 0 && a.outcome == served {
			told++
		} else if a.kind&k != 0 && a.outcome == unanswered {
			unsure++
		}
	}
	return told, unsure
}

// auditClicks compares the redirects with the links' totals, and one link's total with its statistics.
func (t *trial) auditClicks(dropped int) {
	if (dropped > 0) != t.ledger.fault.dropsClicks {
		t.Errorf("the edges report %d clicks as lost", dropped)
	}
	type page struct {
		Items []stack.Link `json:"items"`
	}
	type counted struct {
		Clicks int64 `json:"clicks"`
	}
	told, unsure := t.ledger.clicks(hotLinks | coldLinks | editedLink)
	var stored int
	stack.Eventually(t, func() error {
		stored = 0
		var hot int64
		for _, l := range stack.Decode[page](t, t.read("/api/v1/links?limit=1000&tag="+t.work.tag)).Items {
			if stored += int(l.Clicks); l.ID == t.work.hot.ID {
				hot = l.Clicks
			}
		}
		if stored+dropped < told || stored+dropped > told+unsure {
			return fmt.Errorf("%d visits were redirected and %d not answered, but %d clicks are stored and %d reported lost", told, unsure, stored, dropped)
		}
		if rows := stack.Decode[counted](t, t.read(t.work.hot.API()+"/stats")).Clicks; rows != hot {
			return fmt.Errorf("the hot link has %d clicks, but %d in its statistics", hot, rows)
		}
		return nil
	})
	t.Logf("clicks: %d redirected, %d unanswered; %d stored, %d reported lost", told, unsure, stored, dropped)
}

func (t *trial) auditVotes() {
	type tally struct {
		Votes  map[string]int `json:"votes"`
		Voters int            `json:"voters"`
	}
	stored, atRisk := stack.Decode[tally](t, t.read(t.work.pollPath("results"))), t.ledger.votesAtRisk
	for option, told := range t.ledger.accepted {
		if got := stored.Votes[strconv.Itoa(option)]; got > told || got < told-atRisk {
			t.Errorf("option %d has %d votes; %d were accepted, and the fault may lose %d", option, got, told, atRisk)
		}
	}
	if stored.Votes["0"] != stored.Voters || stored.Votes["1"]+stored.Votes["2"] != stored.Voters {
		t.Errorf("a ballot was counted in part: %+v", stored)
	}
	t.Logf("votes: %d accepted; %d stored, %d at risk", t.ledger.accepted[0], stored.Voters, atRisk)
}

func (t *trial) auditEdits() {
	last := versioned + strconv.Itoa(t.ledger.edit)
	if stored := stack.Decode[stack.Link](t, t.read(t.work.edited.API())).URL; stored != last {
		t.Errorf("the edited link is stored with %s, but its last edit was to %s", stored, last)
	}
	for _, e := range t.Edges {
		stack.Eventually(t, func() error { return e.Client().Do(t, http.MethodHead, t.work.edited.Path(), "").Leads(last) })
	}
}

// read gets a path as the owner.
func (t *trial) read(path string) (r stack.Response) {
	t.Helper()
	stack.Eventually(t, func() error {
		r = t.owner.Get(t, path)
		return r.Is(http.StatusOK)
	})
	return r
}
