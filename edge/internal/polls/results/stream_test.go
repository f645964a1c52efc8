package results

import (
	"bufio"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/deploy/local/enginetest"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// A pipe has no buffer, so a viewer who does not read blocks the very first write.
func TestAStalledViewerDelaysNobodyAndThenGetsTheNewestState(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		p := &poll.Poll{ID: poll.NewID(), Title: "Lunch?", Options: []string{"Soup", "Pie"}, CreatedAt: time.Now().Truncate(time.Second)}
		service, err := New(t.Context(), stores, func(string) (*poll.Poll, error) { return p, nil }, 2,
			ops.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()})
		enginetest.Check(t, errors.Join(err, stores.Polls.Create(t.Context(), *p)))
		first, err := service.Read(p)
		enginetest.Check(t, err)

		var serving sync.WaitGroup
		t.Cleanup(serving.Wait)
		watch := func() (expect func(votes int)) {
			server, client := net.Pipe()
			t.Cleanup(func() { enginetest.Check(t, client.Close()) })
			enginetest.Check(t, client.SetDeadline(time.Now().Add(writeTimeout-time.Second)))
			total := AsHTML(func(s *State) []byte { return fmt.Append(nil, s.Results.Total) })
			serving.Go(func() { service.serve(server, first, func(*poll.Poll) bool { return true }, total) })
			events := bufio.NewReader(client)
			return func(want int) {
				t.Helper()
				var got int
				if _, err := fmt.Fscanf(events, "data: %d\n\n", &got); err != nil || got != want {
					t.Fatalf("the viewer saw %d votes, want %d: %v", got, want, err)
				}
			}
		}
		stalled, lively := watch(), watch()
		lively(0)
		for votes := 1; votes <= 3; votes++ {
			batches := []store.Batch{{Gate: p.Gate(), Votes: []*store.Vote{{Marks: p.Marks(poll.Ballot{0})}}}}
			stores.Tallies.Cast(t.Context(), batches)
			enginetest.Check(t, batches[0].Err)
			lively(votes)
		}
		stalled(0)
		stalled(3)
	})
}
