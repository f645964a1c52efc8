package server

import (
	"bufio"
	"bytes"
	"sync"

	"github.com/valyala/fasthttp"
)

// The short way answers a simple request right where the poller reports its bytes, without fasthttp's loop over a
// connection and without the read that would only say that nothing more has come. The parser, the handler and the
// writer are those of the ordinary way, so the answer is the same. Every other request goes to fasthttp's server.

// exchangeBytes is the most that one read of the short way takes. Longer headers go the ordinary way.
const exchangeBytes = 4 << 10

// exchange is the memory for reading and answering. A connection borrows one only while a request is under way.
type exchange struct {
	pool *sync.Pool
	ctx  fasthttp.RequestCtx
	// parsed is a copy of received, because the parser changes what it reads and fasthttp may need the bytes as they came.
	parsed   *bufio.Reader
	source   bytes.Reader
	answers  *bufio.Writer
	message  message
	received [exchangeBytes]byte
}

func (s *Server) borrowExchange() *exchange {
	if x, ok := s.exchanges.Get().(*exchange); ok {
		return x
	}
	return &exchange{pool: &s.exchanges, parsed: bufio.NewReaderSize(nil, exchangeBytes), answers: bufio.NewWriterSize(nil, exchangeBytes)}
}

func (x *exchange) release() { x.pool.Put(x) }

// awaitRequest answers requests the short way until one needs fasthttp, and leaves its start in c.received.
// It returns false when the connection is to be closed.
func (s *Server) awaitRequest(c *conn) bool {
	if c.transport != nil {
		return s.awaitEncrypted(c)
	}
	if c.socket.raw == nil {
		n, _ := c.socket.Read(c.firstByte[:]) // without a byte there is nobody to tell of an error
		c.received = c.firstByte[:n]
		return n > 0 && c.beginRequest()
	}
	if c.onReadable == nil {
		c.onReadable = func(fd uintptr) bool { return !s.serveReadable(c, fd) }
	}
	return c.socket.raw.Read(c.onReadable) == nil && len(c.received) > 0
}

// serveReadable answers what has arrived on a socket, and reports whether to wait for more.
func (s *Server) serveReadable(c *conn, fd uintptr) (wait bool) {
	x := s.borrowExchange()
	for {
		n, drained := x.message.receive(fd, x.received[:])
		if n == 0 || !c.beginRequest() {
			wait = n == 0 && drained
			break
		}
		rest, open := s.answerAll(c, x, x.received[:n])
		if !open {
			break
		}
		if len(rest) > 0 {
			c.received, c.borrowed = rest, x
			return false
		}
		c.state.Store(idle)
		if wait = drained; wait {
			break
		}
	}
	x.release()
	return wait
}

// answerAll answers the simple requests at the start of data. It returns the rest, and whether the connection stays open.
func (s *Server) answerAll(c *conn, x *exchange, data []byte) (rest []byte, open bool) {
	x.source.Reset(data)
	x.parsed.Reset(&x.source)
	x.answers.Reset(c)
	ctx := &x.ctx
	for rest, open = data, true; open && s.parseSimple(c, x, rest); rest = data[len(data)-x.parsed.Buffered():] {
		ctx.Response.Reset()
		ctx.Response.Header.SetNoDefaultContentType(true)
		s.Handle(ctx)
		ctx.Response.SkipBody = ctx.IsHead()
		if ctx.Request.Header.ConnectionClose() {
			ctx.SetConnectionClose()
		}
		open = ctx.Response.Write(x.answers) == nil && !ctx.Response.ConnectionClose()
	}
	if !open {
		c.socket.endWithNextWrite()
	}
	return rest, x.answers.Flush() == nil && open
}

// parseSimple reads the request that rest starts with into x.ctx, and reports whether it may take the short way:
// a whole and valid GET, HEAD or POST of a path in HTTP/1.1 that Options.ShortWay accepts.
func (s *Server) parseSimple(c *conn, x *exchange, rest []byte) bool {
	post := bytes.HasPrefix(rest, []byte("POST /"))
	if s.options.ShortWay == nil || (!post && !bytes.HasPrefix(rest, []byte("GET /")) && !bytes.HasPrefix(rest, []byte("HEAD /"))) {
		return false
	}
	request := &x.ctx.Request
	request.Reset()
	if request.Header.Read(x.parsed) != nil || !request.Header.IsHTTP11() || request.MayContinue() || !x.takeBody(post) {
		return false
	}
	x.ctx.Init2(c, s.http.Logger, false)
	// fasthttp's server refuses a user name in Host, and a URI that does not parse, which is left without a path.
	return bytes.IndexByte(request.Header.Host(), '@') < 0 && len(request.URI().PathOriginal()) > 0 && s.options.ShortWay(&x.ctx)
}

// takeBody gives a POST its body. It reports whether that has come whole, or whether another request has none.
func (x *exchange) takeBody(post bool) bool {
	const noBody = -2 // fasthttp's length for a request with neither Content-Length nor chunks
	length := x.ctx.Request.Header.ContentLength()
	if !post {
		return length == noBody
	}
	body, err := x.parsed.Peek(length) // fails for chunks too, whose length is negative
	if err == nil {
		x.ctx.Request.SetBodyRaw(body)
		_, err = x.parsed.Discard(length)
	}
	return err == nil
}
