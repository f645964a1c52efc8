package sse

import (
	"bufio"
	"context"
	"encoding/json"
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
	"waypost/shared/ops"
	"waypost/shared/page"
)

func quietEnv() ops.Env {
	return ops.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
}

// counting is a viewer of a number that rises from 0.
func counting() Viewer[int] {
	return Viewer[int]{
		First: new(0), Follows: func(next, seen *int) bool { return *next > *seen },
		Event: func(n *int) []byte { return Event(fmt.Append(nil, *n)) },
	}
}

// A pipe has no buffer, so a viewer who does not read blocks the very first write.
func TestAStalledViewerDelaysNobodyAndThenGetsTheNewestState(t *testing.T) {
	feeds := make(chan *Feed[int], 1)
	hub := NewHub(NewServer(t.Context(), 2, quietEnv()), func(_ context.Context, _ string, f *Feed[int]) { feeds <- f })
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	watch := func() (expect func(int)) {
		conn, client := net.Pipe()
		t.Cleanup(func() { enginetest.Check(t, client.Close()) })
		enginetest.Check(t, client.SetDeadline(time.Now().Add(writeTimeout-time.Second)))
		serving.Go(func() { hub.serve(conn, new(counting())) })
		events := bufio.NewReader(client)
		return func(want int) {
			t.Helper()
			var got int
			if _, err := fmt.Fscanf(events, "data: %d\n\n", &got); err != nil || got != want {
				t.Fatalf("the viewer saw %d, want %d: %v", got, want, err)
			}
		}
	}
	stalled, lively := watch(), watch()
	lively(0)
	feed := <-feeds
	for n := 1; n <= 3; n++ {
		feed.Publish(new(n))
		lively(n)
	}
	stalled(0)
	stalled(3)
}

// requestStream asks for a stream from a server that has a place for one viewer.
// afterStream runs in the handler, before the connection is detached.
func requestStream(t *testing.T, run func(context.Context, string, *Feed[int]), afterStream func(*Server)) *http.Response {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	enginetest.Check(t, err)
	env := quietEnv()
	env.Listener = listener
	streams := NewServer(t.Context(), 1, env)
	replies, err := server.NewReplies(page.Source{}, env.Log)
	enginetest.Check(t, err)
	edge := server.New(func(ctx *fasthttp.RequestCtx) server.Route {
		NewHub(streams, run).Stream(ctx, counting())
		afterStream(streams)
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
	answer := requestStream(t, nil, func(s *Server) { s.viewers.Add(1) })
	defer answer.Body.Close()
	var refusal fault.Error
	enginetest.Check(t, json.NewDecoder(answer.Body).Decode(&refusal))
	if answer.StatusCode != http.StatusServiceUnavailable || answer.Header.Get("Retry-After") != "5" || refusal.Code != fault.Unavailable {
		t.Errorf("got %s, %v and %q", answer.Status, answer.Header, refusal.Code)
	}
}

func TestAPanicInAFeedEndsOnlyItsStreams(t *testing.T) {
	answer := requestStream(t, func(context.Context, string, *Feed[int]) { panic("a bug") }, func(*Server) {})
	defer answer.Body.Close()
	if _, err := io.ReadAll(answer.Body); err != nil || answer.StatusCode != http.StatusOK {
		t.Errorf("got %s, %v", answer.Status, err)
	}
}
