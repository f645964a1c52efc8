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
	net.Listener
	log      *slog.Logger
	warnings rate.Sometimes
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err == nil {
			c := &conn{Conn: accepted}
			_ = c.SetReadDeadline(time.Now().Add(ReadTimeout)) // if the connection is gone, the read will say so
			return c, c.socket.open(accepted)
		}
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		l.warnings.Do(func() { l.log.Warn("cannot accept connections", "error", err) })
		time.Sleep(acceptPause)
	}
}

type conn struct {
	net.Conn
	deadlines
	socket        socket
	unreadRequest atomic.Bool
}

func (c *conn) Write(p []byte) (int, error) { return c.socket.Write(p) }

// tcp returns the TCP connection, also from under TLS, or nil if there is none.
func (c *conn) tcp() *net.TCPConn {
	inner := c.Conn
	if wrapper, ok := inner.(interface{ NetConn() net.Conn }); ok {
		inner = wrapper.NetConn()
	}
	tcp, _ := inner.(*net.TCPConn)
	return tcp
}

// CloseAfterReply closes the connection after the answer, although the client may still be sending its request.
func CloseAfterReply(ctx *fasthttp.RequestCtx) {
	ctx.SetConnectionClose()
	if c, ok := ctx.Conn().(*conn); ok {
		c.unreadRequest.Store(true)
	}
}

// Close first drains an abandoned request: closing with unread bytes
// resets the connection, and the client may then never see why it was refused.
func (c *conn) Close() error {
	half, ok := c.Conn.(interface{ CloseWrite() error })
	if c.unreadRequest.Swap(false) && ok && half.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(lingerFor)) == nil {
		_, _ = io.Copy(io.Discard, c.Conn) // ends at the deadline, if not before
	}
	return c.Conn.Close()
}
