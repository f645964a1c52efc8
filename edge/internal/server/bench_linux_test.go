package server

import (
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"
	"golang.org/x/sys/unix"
)

// Each benchmark sets a trick beside its absence. Where there is a client, its share is the same in both. Run them with -cpu 1.

// takeTurns reports the median time of each variant. They run in short turns, so that a machine that slows down slows them all.
func takeTurns(b *testing.B, variants map[string]func()) {
	const turn = 10
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, do := range variants {
			began := time.Now()
			for range turn {
				do()
			}
			times[name] = append(times[name], time.Since(began)/turn)
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, list := range times {
		slices.Sort(list)
		b.ReportMetric(float64(list[len(list)/2]), "ns/"+name)
	}
}

// BenchmarkKeptConnection times a request on each way, and in fasthttp's own server.
func BenchmarkKeptConnection(b *testing.B) {
	post := func(path string) string {
		return "POST " + path + " HTTP/1.1\r\nHost: waypost\r\nContent-Length: 0\r\n\r\n"
	}
	visit := func(s *Server, text string) func() {
		c, request, answer := dial(b, s), []byte(text), make([]byte, 512)
		return func() { c.exchange(request, answer) }
	}
	s := start(b, listen(b), 10, tellWay)
	plain := &Server{env: s.env}
	plain.env.Listener = listen(b)
	defer plain.env.Listener.Close()
	go func() { _ = fasthttp.Serve(plain.env.Listener, s.Handle) }() // a failure shows in the requests
	takeTurns(b, map[string]func(){
		"GET-short-way": visit(s, get("/short")), "GET-fasthttp-alone": visit(plain, get("/short")),
		"POST-short-way": visit(s, post("/short")), "POST-ordinary-way": visit(s, post("/ordinary")), "POST-fasthttp-alone": visit(plain, post("/short")),
	})
}

// BenchmarkNewConnection times a connection that carries one request, which follows the handshake after a moment.
func BenchmarkNewConnection(b *testing.B) {
	request := []byte("GET /short HTTP/1.1\r\nHost: waypost\r\nConnection: close\r\n\r\n")
	visit := func(listener net.Listener, undo func(*Server)) func() {
		s := start(b, listener, 1000, tellWay)
		undo(s)
		dialer := net.Dialer{KeepAlive: -1}
		return func() {
			c, err := dialer.Dial("tcp", listener.Addr().String())
			must(b, err)
			runtime.Gosched()
			_, writeErr := c.Write(request)
			_, readErr := io.Copy(io.Discard, c)
			must(b, errors.Join(writeErr, readErr, c.Close()))
		}
	}
	usual, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	takeTurns(b, map[string]func(){
		"as-it-is":             visit(listen(b), func(*Server) {}),
		"keep-alive-and-mptcp": visit(usual, func(*Server) {}),
		"no-spare-goroutines":  visit(listen(b), func(s *Server) { s.spares.Store(maxSpares) }),
		"no-deferred-accept": visit(listen(b), func(s *Server) {
			raw, err := s.env.Listener.(*net.TCPListener).SyscallConn()
			must(b, err)
			must(b, raw.Control(func(fd uintptr) { must(b, unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT, 0)) }))
		}),
	})
}

// BenchmarkLastAnswer times the server's last write and its close.
func BenchmarkLastAnswer(b *testing.B) {
	for name, together := range map[string]bool{"one packet": true, "two packets": false} {
		b.Run(name, func(b *testing.B) {
			listener, answer := listen(b), make([]byte, 256)
			defer listener.Close()
			var spent time.Duration
			for b.Loop() {
				client, dialErr := net.Dial("tcp", listener.Addr().String())
				must(b, dialErr)
				accepted, err := listener.Accept()
				must(b, err)
				c, err := newConn(accepted)
				must(b, err)
				began := time.Now()
				if together {
					c.socket.endWithNextWrite()
				}
				_, writeErr := c.Write(answer)
				closeErr := c.Close()
				spent += time.Since(began)
				_, readErr := io.ReadFull(client, answer)
				must(b, errors.Join(writeErr, closeErr, readErr, client.Close()))
			}
			b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
		})
	}
}

func BenchmarkDeadlines(b *testing.B) {
	server, _ := connect(b)
	c, now := server.(*conn), time.Now()
	b.Run("once a second", func(b *testing.B) {
		for b.Loop() {
			c.renewDeadlines(now)
		}
	})
	b.Run("each request", func(b *testing.B) {
		for b.Loop() {
			now = now.Add(renewEvery)
			c.renewDeadlines(now)
		}
	})
}

func BenchmarkTimingARequest(b *testing.B) {
	m := newMetrics(prometheus.NewRegistry(), func() float64 { return 0 })
	for name, route := range map[string]Route{"one in eight": Redirect, "all": Other} {
		b.Run(name, func(b *testing.B) {
			var ctx fasthttp.RequestCtx
			ctx.Init(&fasthttp.Request{}, nil, nil)
			for b.Loop() {
				m.count(route, &ctx)
			}
		})
	}
}
