package results

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"waypost/deploy/local/enginetest"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/ops"
	"waypost/shared/page"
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
			conn, client := net.Pipe()
			t.Cleanup(func() { enginetest.Check(t, client.Close()) })
			enginetest.Check(t, client.SetDeadline(time.Now().Add(writeTimeout-time.Second)))
			total := AsHTML(i18n.English, func(s *State) []byte { return fmt.Append(nil, s.Results.Total) })
			serving.Go(func() { service.serve(conn, first, func(*poll.Poll) bool { return true }, total) })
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

// requestStream asks for a stream from a service that has a place for one viewer.
// afterStream runs in the handler, before the connection is detached.
func requestStream(t *testing.T, lookUp func(string) (*poll.Poll, error), afterStream func(*Service)) *http.Response {
	stores := storetest.Standalone(t)
	p := &poll.Poll{ID: poll.NewID(), Title: "Lunch?", Options: []string{"Soup", "Pie"}, CreatedAt: time.Now().Truncate(time.Second)}
	enginetest.Check(t, stores.Polls.Create(t.Context(), *p))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	enginetest.Check(t, err)
	env := ops.Env{Listener: listener, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	service, err := New(t.Context(), stores, lookUp, 1, env)
	enginetest.Check(t, err)
	replies, err := server.NewReplies(page.Source{}, env.Log)
	enginetest.Check(t, err)
	edge := server.New(func(ctx *fasthttp.RequestCtx) server.Route {
		if err := service.Stream(ctx, p, func(*poll.Poll) bool { return true }, AsJSON()); err != nil {
			t.Error(err)
		}
		afterStream(service)
		return server.Other
	}, replies, server.Options{MaxConnections: 1}, env)
	go func() { _ = edge.Serve() }() // a failure shows in the request
	t.Cleanup(func() { enginetest.Check(t, edge.Shutdown(context.Background())) })

	client := http.Client{Timeout: writeTimeout}
	answer, err := client.Get("http://" + listener.Addr().String())
	enginetest.Check(t, err)
	return answer
}

func TestAViewerWhoLosesTheLastPlaceGets503(t *testing.T) {
	answer := requestStream(t, nil, func(s *Service) { s.viewers.Add(1) })
	defer answer.Body.Close()
	var refusal fault.Error
	enginetest.Check(t, json.NewDecoder(answer.Body).Decode(&refusal))
	if answer.StatusCode != http.StatusServiceUnavailable || answer.Header.Get("Retry-After") != "5" || refusal.Code != fault.Unavailable {
		t.Errorf("got %s, %v and %q", answer.Status, answer.Header, refusal.Code)
	}
}

func TestAPanicInAFeedEndsOnlyItsStreams(t *testing.T) {
	answer := requestStream(t, func(string) (*poll.Poll, error) { panic("a bug") }, func(*Service) {})
	defer answer.Body.Close()
	if _, err := io.ReadAll(answer.Body); err != nil || answer.StatusCode != http.StatusOK {
		t.Errorf("got %s, %v", answer.Status, err)
	}
}
