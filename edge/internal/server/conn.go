package server

import (
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// lingerFor is how long a refused request may go on arriving before its connection is closed.
const lingerFor = 2 * time.Second

// The states of a connection. Shutdown closes one that is not busy.
const (
	fresh int32 = iota
	busy
	idle
	closed
)

// conn is a client's connection, as fasthttp and the handler see it.
type conn struct {
	net.Conn
	deadlines
	socket socket
	// transport is what Conn encrypts to, or nil without TLS.
	transport *transport
	accepted  time.Time
	state     atomic.Int32
	// onReadable is the short way's callback for the poller. It is kept because making it would allocate.
	onReadable func(fd uintptr) bool

	// received is the start of a request, read before fasthttp got the connection. It lies in borrowed, or in firstByte.
	received  []byte
	borrowed  *exchange
	firstByte [1]byte
	// betweenRequests says that fasthttp has answered a request and holds no byte of the next.
	// Its next Read gets io.EOF and sets handedBack, and then its Close does nothing.
	betweenRequests, handedBack bool

	detached      bool
	unreadRequest atomic.Bool
}

func newConn(accepted net.Conn) (*conn, error) {
	c := &conn{Conn: accepted, accepted: time.Now()}
	_ = c.SetReadDeadline(c.accepted.Add(ReadTimeout)) // if the connection is gone, the read will say so
	return c, c.socket.open(accepted)
}

// beginRequest marks the connection as busy. It fails if Shutdown is closing it.
func (c *conn) beginRequest() bool {
	c.reads = 1
	return c.state.Swap(busy) != closed
}

// noteState is told by fasthttp when a request begins and ends.
func noteState(c net.Conn, state fasthttp.ConnState) {
	if state == fasthttp.StateActive || state == fasthttp.StateIdle {
		c.(*conn).betweenRequests = state == fasthttp.StateIdle
	}
}

func (c *conn) Read(p []byte) (int, error) {
	switch {
	case len(c.received) > 0:
		n := copy(p, c.received)
		if c.received = c.received[n:]; len(c.received) == 0 && c.borrowed != nil {
			c.borrowed.release()
			c.received, c.borrowed = nil, nil
		}
		return n, nil
	case c.betweenRequests:
		c.handedBack = true
		return 0, io.EOF
	}
	if err := c.countRead(); err != nil {
		return 0, err
	}
	return c.socket.Read(p)
}

func (c *conn) Write(p []byte) (int, error) { return c.socket.Write(p) }

// bare returns the connection that was accepted, also from under TLS.
func (c *conn) bare() net.Conn {
	if c.transport != nil {
		return c.transport.Conn
	}
	return c.Conn
}

// tcp returns the TCP connection, also from under TLS, or nil if there is none.
func (c *conn) tcp() *net.TCPConn {
	inner := c.bare()
	if wrapper, ok := inner.(interface{ NetConn() net.Conn }); ok { // the listener's own TLS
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

// Detach takes the connection from the server, which sends no answer and frees its buffers. After the handler has
// returned, serve gets the connection on a new goroutine, without deadlines, and must close it.
// If the connection fails before that, serve is not called.
func Detach(ctx *fasthttp.RequestCtx, serve func(net.Conn)) {
	c := ctx.Conn().(*conn)
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {
		c.detached = true
		go serve(c.Conn)
	})
}

// Close first drains an abandoned request: closing with unread bytes
// resets the connection, and the client may then never see why it was refused.
func (c *conn) Close() error {
	if c.handedBack || c.detached {
		return nil
	}
	half, ok := c.Conn.(interface{ CloseWrite() error })
	if c.unreadRequest.Swap(false) && ok && half.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(lingerFor)) == nil {
		_, _ = io.Copy(io.Discard, c.Conn) // ends at the deadline, if not before
	}
	return c.Conn.Close()
}
