package faults

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"waypost/e2e/stack"
)

// hang is how long a client waits for any answer.
const hang = 15 * time.Second

// phase is how far a trial has come.
type phase int

const (
	healthy phase = iota
	breaking
	broken
	mending
)

type outcome int

const (
	waiting outcome = iota
	served
	refused    // with 503
	unanswered // so it may have had its effect or not
)

// attempt is one request, as its client saw it.
type attempt struct {
	kind        kinds
	at          *stack.Server
	sent, ended phase
	began       time.Time
	took        time.Duration
	outcome     outcome
}

// ledger is all that the clients of one trial were told. It is safe for concurrent use.
type ledger struct {
	fault fault

	mu       sync.Mutex
	phase    phase
	attempts []*attempt
	breaches []string
	// excused are the servers that the test takes down, which may therefore not answer.
	excused map[*stack.Server]bool

	// edit is the last version of the edited link that was accepted, and versions the latest that each edge has shown.
	edit     int
	versions map[*stack.Server]int
	// strays are edits that got no answer. A frozen edge may deliver one after later edits.
	strays map[int]bool

	// accepted counts the votes for each option. votesAtRisk is how many the fault may lose.
	votesBegun, votesAtRisk int
	accepted                [3]int
}

func newLedger(f fault) *ledger {
	return &ledger{fault: f, excused: map[*stack.Server]bool{}, versions: map[*stack.Server]int{}, strays: map[int]bool{}}
}

func (l *ledger) lock() (unlock func()) {
	l.mu.Lock()
	return l.mu.Unlock
}

func (l *ledger) enter(p phase) {
	defer l.lock()()
	l.phase = p
}

func (l *ledger) excuse(s *stack.Server) {
	defer l.lock()()
	l.excused[s] = true
}

func (l *ledger) isExcused(s *stack.Server) bool {
	defer l.lock()()
	return l.excused[s]
}

// breach notes a broken promise.
func (l *ledger) breach(format string, args ...any) {
	defer l.lock()()
	l.breaches = append(l.breaches, fmt.Sprintf(format, args...))
}

func (l *ledger) open(k kinds, at *stack.Server) *attempt {
	defer l.lock()()
	a := &attempt{kind: k, at: at, sent: l.phase, began: time.Now()}
	l.attempts = append(l.attempts, a)
	return a
}

// close enters an attempt's answer, and reports whether that served it.
func (l *ledger) close(a *attempt, want int, r stack.Response, err error) bool {
	result := refused
	switch {
	case err != nil:
		result = unanswered
		if !l.isExcused(a.at) || l.fault.unnoticed {
			l.breach("%v: %s gave no answer: %v", a.kind, a.at.Name, err)
		}
	case r.Status == want:
		result = served
	case r.Status != http.StatusServiceUnavailable || l.fault.unnoticed:
		l.breach("%v: %v", a.kind, r.Is(want))
	case r.Header.Get("Retry-After") == "":
		l.breach("%v: 503 without Retry-After", a.kind)
	}
	defer l.lock()()
	a.outcome, a.took, a.ended = result, time.Since(a.began), l.phase
	if a.kind == edits && result == unanswered {
		l.strays[l.edit+1] = true
	}
	return result == served
}

// servedSince returns an error until each of the edges has served every kind of request.
func (l *ledger) servedSince(since time.Time, edges []*stack.Server) error {
	defer l.lock()()
	done := map[*stack.Server]kinds{}
	for _, a := range l.attempts {
		if a.outcome == served && a.began.After(since) {
			done[a.at] |= a.kind
		}
	}
	for _, e := range edges {
		for k := range kindNames() {
			if done[e]&k == 0 {
				return fmt.Errorf("%s does not serve %v", e.Name, k)
			}
		}
	}
	return nil
}

// faultIsFelt returns an error until, under the fault, what it stops was refused and what it spares mostly served.
// Every request sent before the cut-off must have its answer too, or mending would release one that hangs.
func (l *ledger) faultIsFelt(cutoff time.Time) error {
	defer l.lock()()
	seen := map[outcome]map[kinds]int{waiting: {}, served: {}, refused: {}, unanswered: {}}
	for _, a := range l.attempts {
		if a.outcome == waiting && a.began.Before(cutoff) && !l.excused[a.at] {
			return fmt.Errorf("%v: one still waits for its answer", a.kind)
		}
		// A refusal counts also for a request that was under way, because edits are made one at a time.
		if a.sent == broken || (a.ended == broken && a.outcome == refused) {
			seen[a.outcome][a.kind]++
		}
	}
	for k := range kindNames() {
		if l.fault.stops&k != 0 && seen[refused][k] == 0 {
			return fmt.Errorf("%v: none has been refused under the fault", k)
		}
		// A busy machine can make any request that needs a store miss its deadline now and then.
		if (l.fault.stops|l.fault.strains)&k == 0 && seen[served][k] <= 2*seen[refused][k] {
			return fmt.Errorf("%v do not need what broke, but %d were served and %d refused", k, seen[served][k], seen[refused][k])
		}
	}
	return nil
}

func (l *ledger) lastEdit() int {
	defer l.lock()()
	return l.edit
}

func (l *ledger) edited(version int) {
	defer l.lock()()
	l.edit = version
}

func (l *ledger) versionAt(s *stack.Server) int {
	defer l.lock()()
	return l.versions[s]
}

// show enters the version that an edge gave to a visit, which was sent after it had given the earlier one.
func (l *ledger) show(at *stack.Server, earlier, version int) {
	defer l.lock()()
	if version < earlier && !l.strays[version] {
		l.breaches = append(l.breaches, fmt.Sprintf("an old destination came back: %s showed version %d after version %d", at.Name, version, earlier))
	}
	l.versions[at] = max(l.versions[at], version)
}

func (l *ledger) shown(version int, edges []*stack.Server) error {
	for _, e := range edges {
		if has := l.versionAt(e); has < version {
			return fmt.Errorf("%s still shows version %d of the edited link, not %d", e.Name, has, version)
		}
	}
	return nil
}

// beginVote returns the vote's number.
func (l *ledger) beginVote() int {
	defer l.lock()()
	l.votesBegun++
	return l.votesBegun
}

func (l *ledger) voted(other int) {
	defer l.lock()()
	l.accepted[0]++
	l.accepted[other]++
}

func (l *ledger) votesAccepted() int {
	defer l.lock()()
	return l.accepted[0]
}

// riskVotes allows the loss of the votes sent so far, but for those that are known to be safe.
func (l *ledger) riskVotes(safe int) {
	defer l.lock()()
	l.votesAtRisk = l.votesBegun - safe
}
