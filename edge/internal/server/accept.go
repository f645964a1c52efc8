package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	acceptPause = 50 * time.Millisecond
	// maxSpares is how many goroutines may wait for a connection to serve.
	maxSpares = 128
	// firstRequestGrace is how long a stopping server waits for the first request of a new connection.
	firstRequestGrace = 5 * time.Second
	sweepEvery        = 20 * time.Millisecond

	tooManyText = "Too many connections are open. Try again in a moment.\n"
	tooManyHead = "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n"
)

// Serve answers requests until Shutdown. It outlasts a shortage of file descriptors.
func (s *Server) Serve() error {
	defer close(s.toSpare)
	var beside sync.WaitGroup
	if s.options.Plain != nil {
		beside.Go(func() { s.accept(s.options.Plain, nil) })
	}
	s.accept(s.env.Listener, s.options.TLS)
	beside.Wait()
	return nil
}

// accept admits a listener's connections until it is closed. They speak TLS unless config is nil.
func (s *Server) accept(listener net.Listener, config *tls.Config) {
	warnings := rate.Sometimes{Interval: time.Minute}
	for {
		accepted, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			err = s.admit(accepted, config)
		}
		if err != nil {
			warnings.Do(func() { s.env.Log.Warn("cannot accept connections", "error", err) })
			time.Sleep(acceptPause)
		}
	}
}

// admit serves a connection on a goroutine of its own, or refuses it if too many are open.
func (s *Server) admit(accepted net.Conn, config *tls.Config) (err error) {
	var c *conn
	if config == nil {
		c, err = newConn(accepted)
	} else {
		c, err = newTLSConn(accepted, config)
	}
	if err != nil {
		return errors.Join(err, accepted.Close())
	}
	if s.conns.add(c, s.options.MaxConnections) {
		select {
		case s.toSpare <- c:
		default:
			go s.work(c)
		}
		return nil
	}
	if tcp, ok := c.Conn.(*net.TCPConn); ok { // a TLS handshake would hold up the next Accept
		_, _ = fmt.Fprintf(tcp, tooManyHead+tooManyText, len(tooManyText)) // the client may be gone
	}
	_ = accepted.Close() // nothing is left to do about a failure
	return nil
}

// work serves c, and then waits as a spare for further connections, which saves each of them the growing of a new stack.
func (s *Server) work(c *conn) {
	for c != nil {
		s.serveConn(c)
		c = nil
		if s.spares.Add(1) <= maxSpares {
			c = <-s.toSpare
		}
		s.spares.Add(-1)
	}
}

// serveConn lends the connection to fasthttp for each request that does not take the short way.
// So between requests a connection holds none of fasthttp's buffers.
func (s *Server) serveConn(c *conn) {
	defer s.conns.remove(c)
	if c.transport != nil {
		if err := c.handshake(); err != nil {
			s.env.Log.Debug("a TLS handshake failed", "error", err)
			_ = c.Close() // Shutdown may have been first
			return
		}
	}
	for s.awaitRequest(c) {
		if err := s.http.ServeConn(c); err != nil {
			s.http.Logger.Printf("serving a request: %v", err)
		}
		if !c.handedBack {
			return // it was closed or hijacked
		}
		c.handedBack, c.betweenRequests = false, false
		c.state.Store(idle)
	}
	_ = c.Close() // Shutdown may have been first
}

// Shutdown stops listening, and waits for the requests under way until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stopping.Store(true)
	for _, listener := range s.listeners() {
		_ = listener.Close() // its owner may have been first
	}
	for !s.conns.closeIdle() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(sweepEvery):
		}
	}
	return nil
}

// connSet is the open connections, without the hijacked ones.
type connSet struct {
	mu   sync.Mutex
	open map[*conn]struct{}
	// ended says that Shutdown has found the set empty, so it must stay so.
	ended bool
}

func (s *connSet) add(c *conn, limit int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended || len(s.open) >= limit {
		return false
	}
	s.open[c] = struct{}{}
	return true
}

func (s *connSet) remove(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, c)
}

func (s *connSet) count() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return float64(len(s.open))
}

// closeIdle closes the connections that have no request under way, and reports whether none was open.
func (s *connSet) closeIdle() (ended bool) {
	var claimed []*conn
	s.mu.Lock()
	for c := range s.open {
		if c.state.CompareAndSwap(idle, closed) || (time.Since(c.accepted) > firstRequestGrace && c.state.CompareAndSwap(fresh, closed)) {
			claimed = append(claimed, c)
		}
	}
	ended = len(s.open) == 0
	s.ended = ended
	s.mu.Unlock()
	for _, c := range claimed {
		_ = c.bare().Close() // its goroutine may have been first; closing TLS could wait for the client
	}
	return ended
}
