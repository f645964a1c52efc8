package server

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"
)

const (
	// lingerFor is how long a refused request may go on arriving before its connection is closed.
	lingerFor   = 2 * time.Second
	acceptPause = 50 * time.Millisecond
)

// listener outlasts a shortage of file descriptors, at which fasthttp would stop serving.
type listener struct {
	*net.TCPListener
	log      *slog.Logger
	warnings rate.Sometimes
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err == nil {
			c := &conn{TCPConn: tcp}
			_ = c.SetReadDeadline(time.Now().Add(ReadTimeout)) // if the connection is gone, the read will say so
			return c, c.socket.open(tcp)
		}
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		l.warnings.Do(func() { l.log.Warn("cannot accept connections", "error", err) })
		time.Sleep(acceptPause)
	}
}

type conn struct {
	*net.TCPConn
	deadlines
	socket    socket
	abandoned atomic.Bool
}

func (c *conn) Write(p []byte) (int, error) { return c.socket.Write(p) }

// CloseAfterReply closes the connection after the answer, although the client may still be sending its request.
func CloseAfterReply(ctx *fasthttp.RequestCtx) {
	ctx.SetConnectionClose()
	if c, ok := ctx.Conn().(*conn); ok {
		c.abandoned.Store(true)
	}
}

// Close first drains an abandoned request: closing with unread bytes
// resets the connection, and the client may then never see why it was refused.
func (c *conn) Close() error {
	if c.abandoned.Swap(false) && c.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(lingerFor)) == nil {
		_, _ = io.Copy(io.Discard, c.TCPConn) // ends at the deadline, if not before
	}
	return c.TCPConn.Close()
}
