package links

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// crowd visits links without pause, one visitor a link.
type crowd struct {
	// answered counts each link's redirects, and cutOff its requests that got no answer.
	answered, cutOff []atomic.Int64
	stop             func()
}

func startCrowd(t *testing.T, c stack.Client, links []stack.Link, untilCutOff bool) *crowd {
	var stopped atomic.Bool
	var visitors sync.WaitGroup
	crowd := &crowd{answered: make([]atomic.Int64, len(links)), cutOff: make([]atomic.Int64, len(links))}
	crowd.stop = func() { stopped.Store(true); visitors.Wait() }
	t.Cleanup(crowd.stop)
	// A link's first look-up waits for the catalog, which a busy machine can make miss its deadline. A HEAD is no click.
	for _, l := range links {
		stack.Eventually(t, func() error { return c.Do(t, http.MethodHead, l.Path(), "").Leads(l.URL) })
	}
	for i, l := range links {
		visitors.Go(func() {
			for !stopped.Load() {
				r, err := c.Try(context.Background(), http.MethodGet, l.Path(), "")
				if err != nil && untilCutOff {
					crowd.cutOff[i].Add(1)
					return
				}
				if err != nil || r.Leads(l.URL) != nil {
					t.Errorf("a visit failed: %v, %v", err, r.Leads(l.URL))
					return
				}
				crowd.answered[i].Add(1)
			}
		})
	}
	return crowd
}

func (c *crowd) total() (sum int64) {
	for i := range c.answered {
		sum += c.answered[i].Load()
	}
	return sum
}

func (c *crowd) awaitMore(t *testing.T, n int64) {
	want := c.total() + n
	stack.Eventually(t, func() error {
		if got := c.total(); got < want {
			return fmt.Errorf("%d redirects of %d", got, want)
		}
		return nil
	})
}

func shortenSome(t *testing.T, c stack.Client) []stack.Link {
	links := make([]stack.Link, 4)
	for i := range links {
		links[i] = c.Shorten(t, fmt.Sprint("url=example.com/", i))
	}
	return links
}

// Each visitor has at most one request under way at a kill, which may have been spooled and not answered.
// Every round has links of its own, so one lost click cannot hide behind another round's unanswered one.
func TestKillingTheEdgeUnderLoadLosesAndRepeatsNoClick(t *testing.T) {
	stack.Each(t, stack.Options{Flags: unlimited}, func(t *testing.T, s *stack.Stack) {
		c, edge := s.Client(), s.Edges[0]
		var links [][]stack.Link
		var crowds []*crowd
		for round := range 10 {
			links = append(links, shortenSome(t, c))
			crowd := startCrowd(t, c, links[round], true)
			crowd.awaitMore(t, 100)
			// Kills fall at different points of the second in which a batch is cut, sent and confirmed.
			time.Sleep(time.Duration(round%5) * 240 * time.Millisecond)
			stack.Must(t, edge.Kill())
			crowd.stop()
			crowds = append(crowds, crowd)
			stack.Must(t, edge.Start(t.Context()))
		}
		s.AwaitShipped(t)
		var answered, stored int64
		for round, crowd := range crowds {
			for i, l := range links[round] {
				got, want := c.Clicks(t, l), crowd.answered[i].Load()
				if got < want || got > want+crowd.cutOff[i].Load() {
					t.Errorf("round %d: %d clicks for %d redirects and %d requests cut off", round, got, want, crowd.cutOff[i].Load())
				}
				answered, stored = answered+want, stored+got
			}
		}
		t.Logf("%d redirects answered, %d clicks stored", answered, stored)
	})
}

func TestClicksWaitForClickHouseAndThenCountOnce(t *testing.T) {
	engine := enginetest.Start(t, local.StartClickHouse)
	s := stack.Start(t, stack.Options{Setup: stack.Cluster, Flags: unlimited, ClickHouseURL: engine.URL})
	c, edge := s.Client(), s.Edges[0]
	links := shortenSome(t, c)
	awaitMetric := func(name string) {
		stack.Eventually(t, func() error {
			if value, err := edge.Metric(t.Context(), name); err != nil || value == 0 {
				return fmt.Errorf("%s is %v: %w", name, value, err)
			}
			return nil
		})
	}
	crowd := startCrowd(t, c, links, false)
	awaitMetric("waypost_clicks_stored_total")
	stack.Must(t, engine.Kill())
	awaitMetric("waypost_click_batch_failures_total")
	crowd.awaitMore(t, 2000)
	crowd.stop()

	stack.Must(t, edge.Kill()) // the backlog must also outlast the edge
	stack.Must(t, edge.Start(t.Context()))
	stack.Must(t, engine.Start(t.Context()))
	s.AwaitShipped(t)
	for i, l := range links {
		c.AwaitClicks(t, l, crowd.answered[i].Load())
	}
}

func TestAStoppingEdgeShipsItsSpool(t *testing.T) {
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		c, edge := s.Client(), s.Edges[0]
		l := c.Shorten(t, "url=example.com")
		for range 25 {
			stack.Must(t, c.Get(t, l.Path()).Leads(l.URL))
		}
		stack.Must(t, edge.Stop())
		stack.Must(t, edge.Wait())
		stack.Must(t, os.RemoveAll(filepath.Join(edge.DataDir, "spool")))
		stack.Must(t, edge.Start(t.Context()))
		c.AwaitClicks(t, l, 25)
	})
}

// A reader notes when it sent each request, so a slow machine cannot fail the test: only an edge that answers
// a request with a value that had been replaced a second before the request was made.
func TestTheLastOfManyQuickEditsShowsOnEveryEdgeAndStays(t *testing.T) {
	stack.Each(t, stack.Options{Edges: 2, Flags: unlimited}, func(t *testing.T, s *stack.Stack) {
		const edits, prefix = 60, "https://example.com/"
		l := s.Client().Shorten(t, "url="+prefix+"0")
		var lastEditAt atomic.Pointer[time.Time]
		var readers sync.WaitGroup
		defer readers.Wait()
		for i := range 4 {
			readers.Go(func() {
				c, newest, lag := s.Edges[i%len(s.Edges)].Client(), 0, time.Duration(0)
				for since := time.Duration(0); since < 2*time.Second && !t.Failed(); time.Sleep(time.Millisecond) {
					if at := lastEditAt.Load(); at != nil {
						since = time.Since(*at)
					}
					r, err := c.Try(t.Context(), http.MethodHead, l.Path(), "")
					version, _ := strconv.Atoi(strings.TrimPrefix(r.Header.Get("Location"), prefix))
					if err != nil || r.Status != http.StatusFound || version < newest || (since > time.Second && version != edits) {
						t.Errorf("%v after the last edit: status %d, edit %d after edit %d, %v", since, r.Status, version, newest, err)
					}
					if newest = version; version != edits {
						lag = since
					}
				}
				t.Logf("an older value was last seen %v after the last edit", lag)
			})
		}
		for i := 1; i <= edits; i++ {
			s.Client().As(l.ManageToken).Do(t, http.MethodPatch, l.API(), fmt.Sprintf(`{"url": "%s%d"}`, prefix, i)).Expect(t, http.StatusOK)
		}
		lastEditAt.Store(new(time.Now()))
	})
}
