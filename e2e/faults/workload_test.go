package faults

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"waypost/e2e/stack"
)

// kinds is a set of the kinds of request in the workload.
type kinds int

const (
	hotLinks    kinds = 1 << iota // in every edge's memory
	coldLinks                     // in the catalog alone
	editedLink                    // hot, and changing all the time
	unknownKeys                   // never made
	votes
	results
	edits
	statistics
)

func kindNames() map[kinds]string {
	return map[kinds]string{
		hotLinks: "hot links", coldLinks: "cold links", editedLink: "the edited link", unknownKeys: "unknown keys",
		votes: "votes", results: "results", edits: "edits", statistics: "statistics",
	}
}

func (k kinds) String() string { return kindNames()[k] }

const (
	coldCount   = 200
	destination = "https://example.com/"
	versioned   = destination + "version/"
	retryPause  = 200 * time.Millisecond
)

// workload is the steady traffic of one trial, on links and polls of its own.
type workload struct {
	owner    stack.Client
	ledger   *ledger
	balancer *balancer

	tag         string
	hot, edited stack.Link
	cold        []stack.Link
	nextCold    atomic.Int64
	poll        string
	side        []*sidePoll
	nextSide    atomic.Int64

	// Once winding down no new request is made, but votes and edits are still repeated until answered. stop ends those too.
	windDown, abort context.CancelFunc
	requests        sync.WaitGroup
}

func startWorkload(t *testing.T, r *rig, l *ledger) *workload {
	w := &workload{owner: r.owner, ledger: l, balancer: newBalancer(r.Edges), tag: strings.ToLower(rand.Text())}
	w.prepare(t)
	w.warmUp(t, r.Edges)
	w.prepareSidePolls(t, r.Edges)
	ctx, abort := context.WithCancel(t.Context())
	running, windDown := context.WithCancel(ctx)
	w.windDown, w.abort = windDown, abort

	// Visitors come at their own pace, however long earlier ones have to wait.
	for _, lane := range []struct {
		send func(context.Context)
		ms   int
	}{
		{w.visitHot, 25}, {w.visitEdited, 50}, {w.visitCold, 200}, {w.visitUnknown, 200}, {w.vote, 100},
		{w.answerSidePoll, 150}, {w.readResults, 200}, {w.readStatistics, 500},
	} {
		w.repeat(running, time.Duration(lane.ms)*time.Millisecond, func() { w.requests.Go(func() { lane.send(ctx) }) })
	}
	w.repeat(running, 200*time.Millisecond, func() { w.edit(ctx) })
	for _, s := range append([]*stack.Server{r.Control}, r.Edges...) {
		w.repeat(running, 100*time.Millisecond, func() { w.balancer.probe(ctx, s, l) })
	}
	return w
}

func (w *workload) prepare(t *testing.T) {
	type outcomes struct {
		Items []struct {
			Link stack.Link `json:"link"`
		} `json:"items"`
	}
	items := make([]string, 2+coldCount)
	for i := range items {
		items[i] = fmt.Sprintf(`{"url": "%s%d", "tags": [%q]}`, versioned, i, w.tag)
	}
	made := w.owner.Post(t, "/api/v1/links/bulk", `{"items": [`+strings.Join(items, ",")+`]}`).Expect(t, http.StatusOK)
	var links []stack.Link
	for _, item := range stack.Decode[outcomes](t, made).Items {
		links = append(links, item.Link)
	}
	w.edited, w.hot, w.cold = links[0], links[1], links[2:]

	type created struct {
		ID string `json:"poll_id"`
	}
	made = w.owner.Post(t, "/api/v1/polls", `{"title": "Which one?", "options": ["0", "1", "2"]}`).Expect(t, http.StatusCreated)
	w.poll = stack.Decode[created](t, made).ID
}

// warmUp puts the hot links into every edge's memory, from which they must never be refused. A HEAD is no click.
func (w *workload) warmUp(t *testing.T, edges []*stack.Server) {
	for _, e := range edges {
		for _, l := range []stack.Link{w.hot, w.edited} {
			stack.Eventually(t, func() error { return e.Client().Do(t, http.MethodHead, l.Path(), "").Leads(l.URL) })
		}
	}
}

func (w *workload) repeat(ctx context.Context, pause time.Duration, do func()) {
	w.requests.Go(func() {
		for ctx.Err() == nil {
			do()
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	})
}

// finish ends the traffic once every vote and edit has its answer.
func (w *workload) finish(t *testing.T) {
	w.windDown()
	overdue := time.AfterFunc(2*hang, w.abort)
	if w.requests.Wait(); !overdue.Stop() {
		t.Fatal("some votes or edits were never accepted")
	}
}

func (w *workload) stop() {
	w.abort()
	w.requests.Wait()
}

// request is one call, and the status that serves it.
type request struct {
	kind               kinds
	as                 stack.Client
	method, path, body string
	want               int
}

// send enters the request in the ledger, and reports whether it was served.
func (w *workload) send(ctx context.Context, at *stack.Server, r request) (stack.Response, bool) {
	a := w.ledger.open(r.kind, at)
	patient, cancel := context.WithTimeout(ctx, hang)
	defer cancel()
	response, err := r.as.At(at).Try(patient, r.method, r.path, r.body)
	return response, ctx.Err() == nil && w.ledger.close(a, r.want, response, err)
}

func (w *workload) get(ctx context.Context, k kinds, as stack.Client, path string, want int) (stack.Response, bool) {
	return w.send(ctx, w.balancer.pick(k), request{kind: k, as: as, method: http.MethodGet, path: path, want: want})
}

// insist repeats a request until it is served, at whichever edge is next.
func (w *workload) insist(ctx context.Context, r request) bool {
	for ctx.Err() == nil {
		if _, served := w.send(ctx, w.balancer.pick(r.kind), r); served {
			return true
		}
		time.Sleep(retryPause)
	}
	return false
}

// visit follows a link whose destination never changes.
func (w *workload) visit(ctx context.Context, k kinds, as stack.Client, at *stack.Server, l stack.Link) bool {
	response, served := w.send(ctx, at, request{kind: k, as: as, method: http.MethodGet, path: l.Path(), want: http.StatusFound})
	if err := response.Leads(l.URL); served && err != nil {
		w.ledger.breach("%v", err)
	}
	return served
}

func (w *workload) visitHot(ctx context.Context) {
	w.visit(ctx, hotLinks, stack.Client{}, w.balancer.pick(hotLinks), w.hot)
}

func (w *workload) visitCold(ctx context.Context) {
	w.visit(ctx, coldLinks, stack.Client{}, w.balancer.pick(coldLinks), w.cold[w.nextCold.Add(1)%coldCount])
}

func (w *workload) visitUnknown(ctx context.Context) {
	w.get(ctx, unknownKeys, stack.Client{}, unknownPath(), http.StatusNotFound)
}

func unknownPath() string { return "/" + strings.ToLower(rand.Text()) }

func (w *workload) visitEdited(ctx context.Context) {
	at := w.balancer.pick(editedLink)
	earlier := w.ledger.versionAt(at)
	if response, served := w.send(ctx, at, request{kind: editedLink, method: http.MethodGet, path: w.edited.Path(), want: http.StatusFound}); served {
		w.ledger.show(at, earlier, versionOf(response.Header.Get("Location")))
	}
}

// versionOf returns the number of the edit that set a destination, or -1.
func versionOf(url string) int {
	version, err := strconv.Atoi(strings.TrimPrefix(url, versioned))
	if err != nil {
		return -1
	}
	return version
}

func (w *workload) edit(ctx context.Context) {
	version := w.ledger.lastEdit() + 1
	body := fmt.Sprintf(`{"url": "%s%d"}`, versioned, version)
	if w.insist(ctx, request{kind: edits, as: w.owner, method: http.MethodPatch, path: w.edited.API(), body: body, want: http.StatusOK}) {
		w.ledger.edited(version)
	}
}

// vote chooses option 0 and one other, so a ballot that was half counted shows.
func (w *workload) vote(ctx context.Context) {
	other := 1 + w.ledger.beginVote()%2
	if w.insist(ctx, request{
		kind: votes, as: stack.Client{}.With("Idempotency-Key", rand.Text()), want: http.StatusOK,
		method: http.MethodPost, path: w.pollPath("vote"), body: fmt.Sprintf(`{"option_indices": [0, %d]}`, other),
	}) {
		w.ledger.voted(other)
	}
}

func (w *workload) readResults(ctx context.Context) {
	w.get(ctx, results, stack.Client{}, w.pollPath("results"), http.StatusOK)
}

func (w *workload) readStatistics(ctx context.Context) {
	w.get(ctx, statistics, w.owner, w.hot.API()+"/stats", http.StatusOK)
}

func (w *workload) pollPath(action string) string { return "/api/v1/polls/" + w.poll + "/" + action }
