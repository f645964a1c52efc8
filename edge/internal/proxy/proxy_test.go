package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"waypost/e2e/stack"
	"waypost/edge/internal/server"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/peer"
)

// edgeBefore starts the edge's server with a proxy to control, and returns its address.
func edgeBefore(t *testing.T, control http.HandlerFunc) string {
	behind := httptest.NewServer(control)
	t.Cleanup(behind.Close)
	target, err := url.Parse(behind.URL)
	stack.Must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	stack.Must(t, err)
	env := ops.Env{Listener: listener, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	replies, err := server.NewReplies(page.Source{}, env.Log)
	stack.Must(t, err)
	var none peer.Proxies
	proxy := New(t.Context(), target, server.NewAddrResolver(none, env.Log), replies)
	edge := server.New(func(ctx *fasthttp.RequestCtx) server.Route { proxy.Serve(ctx); return server.Forwarded }, replies, server.Options{MaxConnections: 4096}, env)
	go func() { _ = edge.Serve() }() // a failure shows in the test's requests
	t.Cleanup(func() { stack.Must(t, edge.Shutdown(context.Background())) })
	return listener.Addr().String()
}

// send opens a connection and writes text to it.
func send(t *testing.T, address, text string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	stack.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() }) // the test may have closed it
	stack.Must(t, conn.SetDeadline(time.Now().Add(4*server.ReadTimeout)))
	_, err = io.WriteString(conn, text)
	stack.Must(t, err)
	return conn
}

func answer(t *testing.T, from io.Reader) (status int, body string, err error) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(from), nil)
	stack.Must(t, err)
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), errors.Join(err, response.Body.Close())
}

func expect(t *testing.T, from io.Reader, status int, text string) {
	t.Helper()
	if got, body, err := answer(t, from); got != status || !strings.Contains(body, text) || err != nil {
		t.Fatalf("got %d %.200q and %v, want %d with %q", got, body, err, status, text)
	}
}

// countBody answers with the length of the request's body.
func countBody(w http.ResponseWriter, r *http.Request) {
	n, err := io.Copy(io.Discard, r.Body)
	_, _ = fmt.Fprint(w, n, " bytes, ", err)
}

const chunkedPost = "POST / HTTP/1.1\r\nHost: waypost\r\nTransfer-Encoding: chunked\r\n\r\n"

func chunk(size int) string { return fmt.Sprintf("%x\r\n%s\r\n", size, strings.Repeat("x", size)) }

func post(length, sent int) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: waypost\r\nContent-Length: %d\r\n\r\n%s", length, strings.Repeat("x", sent))
}

// repeat writes text at every interval until the test or the connection ends.
func repeat(t *testing.T, conn net.Conn, text string, interval time.Duration) {
	go func() {
		for err := error(nil); err == nil && t.Context().Err() == nil; time.Sleep(interval) {
			_, err = io.WriteString(conn, text)
		}
	}()
}

func TestDrippingRequestsGet408AndHoldUpNobody(t *testing.T) {
	t.Parallel()
	edge := edgeBefore(t, countBody)
	var dripping []net.Conn
	for beginning, drop := range map[string]string{
		"GET / HTTP/1.1\r\nHost: waypost\r\nPadding: ": "x",
		post(4000, 1):                          "x",
		post(60_000, 10_000):                   "x",
		post(1<<20, 2*server.BodyStep):         "x",
		chunkedPost:                            chunk(1),
		chunkedPost + chunk(2*server.BodyStep): chunk(1),
	} {
		conn := send(t, edge, beginning)
		repeat(t, conn, drop, time.Second)
		dripping = append(dripping, conn)
	}
	// This one outlasts the timeout too, but at a pace that is allowed.
	const steps = 20
	steady := send(t, edge, post(steps*server.BodyStep, 0))
	repeat(t, steady, strings.Repeat("x", server.BodyStep), time.Second)
	for range maxRequests + 50 {
		dripping = append(dripping, send(t, edge, chunkedPost+chunk(1)))
	}

	expect(t, send(t, edge, chunkedPost+chunk(3*server.BodyStep)+chunk(0)), http.StatusOK, fmt.Sprint(3*server.BodyStep, " bytes, <nil>"))
	for _, conn := range dripping {
		expect(t, conn, http.StatusRequestTimeout, "request_timeout")
	}
	expect(t, steady, http.StatusOK, fmt.Sprint(steps*server.BodyStep, " bytes, <nil>"))
}

func TestLargeUploadsLeaveRoomForOtherRequests(t *testing.T) {
	var arrived atomic.Int64
	edge := edgeBefore(t, func(w http.ResponseWriter, r *http.Request) { arrived.Add(1); countBody(w, r) })
	large := post(1<<20, 2*server.BodyStep)
	for range maxUploads {
		send(t, edge, large)
	}
	stack.Eventually(t, func() error {
		if n := arrived.Load(); n < maxUploads {
			return fmt.Errorf("%d uploads have reached control", n)
		}
		return nil
	})
	expect(t, send(t, edge, large), http.StatusServiceUnavailable, "unavailable")
	expect(t, send(t, edge, chunkedPost+chunk(5)+chunk(0)), http.StatusOK, "5 bytes")
}

func TestABodyArrivesWholeOrIsRefused(t *testing.T) {
	edge := edgeBefore(t, countBody)
	for _, size := range []int{1, server.BodyStep, server.BodyStep + 1, server.BodyStep + 2, 5 * server.BodyStep} {
		for _, request := range []string{post(size, size), chunkedPost + chunk(size) + chunk(0)} {
			expect(t, send(t, edge, request), http.StatusOK, fmt.Sprint(size, " bytes, <nil>"))
		}
		for _, request := range []string{post(size+10_000, size+9_000), chunkedPost + chunk(size)} {
			conn := send(t, edge, request)
			stack.Must(t, conn.(*net.TCPConn).CloseWrite())
			expect(t, conn, http.StatusBadRequest, "cut off")
		}
	}
}

func TestAHeaderThatCannotBePassedOnIsTheClientsFault(t *testing.T) {
	edge := edgeBefore(t, countBody)
	for _, header := range []string{"X Spaced: a", "X-Control: a\x01b"} {
		expect(t, send(t, edge, "GET / HTTP/1.1\r\nHost: waypost\r\n"+header+"\r\n\r\n"), http.StatusBadRequest, "invalid_request")
	}
}

func TestHTTP10NeverTakesHalfABodyForAWholeOne(t *testing.T) {
	broken := make(chan struct{})
	edge := edgeBefore(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the first half")
		w.(http.Flusher).Flush()
		<-broken
		panic(http.ErrAbortHandler)
	})
	from := bufio.NewReader(send(t, edge, "GET / HTTP/1.0\r\n\r\n"))
	_, err := from.Peek(1)
	close(broken)
	stack.Must(t, err)
	if _, err := io.ReadAll(from); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("the answer ended with %v, want a reset", err)
	}
}

func TestControlStopsWorkingForAClientThatLeft(t *testing.T) {
	begun, cancelled := make(chan struct{}), make(chan bool, 1)
	edge := edgeBefore(t, func(_ http.ResponseWriter, r *http.Request) {
		close(begun)
		select {
		case <-r.Context().Done():
			cancelled <- true
		case <-time.After(server.ReadTimeout):
			cancelled <- false
		}
	})
	conn := send(t, edge, "GET / HTTP/1.1\r\nHost: waypost\r\n\r\n")
	<-begun
	stack.Must(t, conn.Close())
	if !<-cancelled {
		t.Error("control's request went on")
	}
}

func TestAClientThatWaitsOrPipelinesHasNotLeft(t *testing.T) {
	begun := make(chan struct{}, 2)
	edge := edgeBefore(t, func(w http.ResponseWriter, r *http.Request) {
		begun <- struct{}{}
		time.Sleep(600 * time.Millisecond) // a slow answer, during which the edge looks at the client
		_, _ = io.WriteString(w, r.URL.Path)
	})
	conn := send(t, edge, "GET /first HTTP/1.1\r\nHost: waypost\r\n\r\n")
	<-begun
	_, err := io.WriteString(conn, "GET /second HTTP/1.1\r\nHost: waypost\r\n\r\n")
	stack.Must(t, err)
	from := bufio.NewReader(conn)
	expect(t, from, http.StatusOK, "/first")
	expect(t, from, http.StatusOK, "/second")
}
