package server

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/valyala/fasthttp"
)

const notTLSAnswer = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\nThis port speaks HTTPS. Begin the address with https://.\n"

// transport is the connection under TLS.
type transport struct {
	net.Conn
	socket socket
	// paused makes Read fail as after a deadline, which TLS survives. So TLS returns only what it has received already.
	paused bool
}

func (t *transport) Read(p []byte) (int, error) {
	if t.paused {
		return 0, os.ErrDeadlineExceeded
	}
	return t.socket.Read(p)
}

func (t *transport) Write(p []byte) (int, error) { return t.socket.Write(p) }

func newTLSConn(accepted net.Conn, config *tls.Config) (*conn, error) {
	under := &transport{Conn: accepted}
	if err := under.socket.open(accepted); err != nil {
		return nil, err
	}
	c, err := newConn(tls.Server(under, config))
	c.transport = under
	return c, err
}

// Encrypted reports whether a request came over TLS. ctx.IsTLS cannot tell, since fasthttp sees a wrapped connection.
func Encrypted(ctx *fasthttp.RequestCtx) bool {
	c, ok := ctx.Conn().(*conn)
	return ok && c.transport != nil
}

// handshake has ReadTimeout from the accept, and the first request then has as much again.
func (c *conn) handshake() error {
	_ = c.SetWriteDeadline(c.accepted.Add(ReadTimeout)) // if the connection is gone, the handshake will say so
	err := c.Conn.(*tls.Conn).Handshake()
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && header.Conn != nil {
		_, _ = io.WriteString(header.Conn, notTLSAnswer) // the client may be gone
	}
	if err != nil {
		return err
	}
	now := time.Now()
	return errors.Join(c.SetReadDeadline(now.Add(ReadTimeout)), c.SetWriteDeadline(now.Add(writeTimeout)))
}

// awaitEncrypted is awaitRequest over TLS. It waits for one byte, so that an idle connection holds no exchange,
// and then takes the rest of that byte's record.
func (s *Server) awaitEncrypted(c *conn) bool {
	for {
		if n, _ := c.Conn.Read(c.firstByte[:]); n == 0 || !c.beginRequest() { // without a byte there is nobody to tell of an error
			return false
		}
		x := s.borrowExchange()
		x.received[0], c.transport.paused = c.firstByte[0], true
		n, _ := c.Conn.Read(x.received[1:]) // a real error comes again at the next read
		c.transport.paused = false
		rest, open := s.answerAll(c, x, x.received[:1+n])
		if open && len(rest) > 0 {
			c.received, c.borrowed = rest, x
			return true
		}
		x.release()
		if !open {
			return false
		}
		c.state.Store(idle)
	}
}
