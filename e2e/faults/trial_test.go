package faults

import (
	"os"
	"slices"
	"testing"
	"time"

	"waypost/e2e/stack"
)

// shortestFault outlasts the half second for which an edge trusts its cache unaided, and a beat of the shipper.
const shortestFault = 2 * time.Second

func TestFaults(t *testing.T) {
	long := os.Getenv("WAYPOST_FAULTS") == "long"
	for _, l := range layouts() {
		chosen := slices.DeleteFunc(faults(), func(f fault) bool { return f.on != l || (!f.short && !long) })
		if len(chosen) == 0 {
			continue
		}
		t.Run(string(l), func(t *testing.T) {
			t.Parallel()
			// Faults follow each other on one installation, which also shows that each leaves it whole.
			var r *rig
			for _, f := range chosen {
				if r == nil {
					r = newRig(t, l)
				}
				if !t.Run(f.name, func(t *testing.T) { try(t, r, f) }) {
					r.abandon(t)
					r = nil
				}
			}
		})
	}
}

// trial is one fault on one installation.
type trial struct {
	*testing.T
	*rig
	work   *workload
	ledger *ledger
}

func try(t *testing.T, r *rig, f fault) {
	tr := &trial{T: t, rig: r, ledger: newLedger(f)}
	droppedBefore := r.dropped(t)
	tr.work = startWorkload(t, r, tr.ledger)
	defer func() { tr.work.stop(); tr.ledger.report(t) }()
	tr.awaitHealth()

	tr.ledger.enter(breaking)
	mend := f.inject(tr)
	tr.ledger.enter(broken)
	cutoff := time.Now().Add(shortestFault / 2)
	time.Sleep(shortestFault)
	stack.Eventually(t, func() error { return tr.ledger.faultIsFelt(cutoff) })

	tr.ledger.enter(mending)
	began := time.Now()
	mend()
	tr.awaitHealth()
	t.Logf("all was served again %v after mending began", time.Since(began).Round(10*time.Millisecond))

	tr.work.finish(t)
	tr.AwaitShipped(t)
	tr.auditClicks(r.dropped(t).since(droppedBefore))
	tr.auditVotes()
	tr.auditSidePolls()
	tr.auditEdits()
}

// awaitHealth waits until each edge has served every kind of request, and shows an edit made from now on.
func (t *trial) awaitHealth() {
	t.Helper()
	since := time.Now()
	stack.Eventually(t, func() error { return t.ledger.servedSince(since, t.Edges) })
	t.awaitEdit(t.ledger.lastEdit())
}

// awaitEdit waits until every edge has shown the version of the edited link, or a later one.
func (t *trial) awaitEdit(version int) {
	t.Helper()
	stack.Eventually(t, func() error { return t.ledger.shown(version, t.Edges) })
}

func (t *trial) must(err error) {
	t.Helper()
	stack.Must(t, err)
}

// metric returns the present value of one of a server's metrics.
func metric(t testing.TB, s *stack.Server, name string, labels ...string) float64 {
	t.Helper()
	value, err := s.Metric(t.Context(), name, labels...)
	stack.Must(t, err)
	return value
}
