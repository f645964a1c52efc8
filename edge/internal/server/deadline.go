package server

import (
	"errors"
	"sync/atomic"
	"time"
)

const (
	// ReadTimeout covers the rest of a request once its start has come. Long transfers renew it as they go.
	ReadTimeout  = 15 * time.Second
	writeTimeout = 30 * time.Second
	// idleTimeout is longer than that of common proxies, so that they close first and lose no request.
	idleTimeout = 125 * time.Second
	// renewEvery is how far a deadline may lag behind.
	renewEvery = time.Second
)

// deadlines gives a connection its timeouts. fasthttp's own would read the clock and move a timer
// three times for each request, which is a twentieth of a redirect's cost. These move about once a second.
type deadlines struct {
	// reads counts those since the last request was answered.
	reads   int
	renewAt time.Time
	// customDeadline says that the read deadline is not the idle timeout.
	customDeadline atomic.Bool
}

// SetReadDeadline is for a transfer or a stream that keeps its own time. It holds until the request is answered.
// A Read may be under way in another goroutine.
func (c *conn) SetReadDeadline(t time.Time) error {
	c.customDeadline.Store(true)
	return c.Conn.SetReadDeadline(t)
}

// countRead takes a second read for one request as the sign of a slow client, who no longer gets the idle timeout.
func (c *conn) countRead() error {
	if c.reads++; c.reads == 2 && !c.customDeadline.Load() {
		return c.SetReadDeadline(time.Now().Add(ReadTimeout))
	}
	return nil
}

// midRequest reports whether the start of a request has come, and the rest is being waited for.
func (c *conn) midRequest() bool { return c.reads > 1 }

// renewDeadlines starts the time for the answer, and for the wait for the next request.
func (c *conn) renewDeadlines(now time.Time) {
	c.reads = 0
	if now.Before(c.renewAt) && !c.customDeadline.Load() {
		return
	}
	c.customDeadline.Store(false)
	c.renewAt = now.Add(renewEvery)
	// If the connection is gone, the write will say so.
	_ = errors.Join(c.SetWriteDeadline(now.Add(writeTimeout)), c.Conn.SetReadDeadline(now.Add(idleTimeout)))
}
