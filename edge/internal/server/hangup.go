package server

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

// hangUpCheck is how often a waiting client is looked at. A quicker answer costs no system call.
const hangUpCheck = 250 * time.Millisecond

// OnHangUp calls gone if the client closes its connection before stop is called. fasthttp does not
// read while a handler runs, so it would not notice. The request's body must have been read.
func OnHangUp(ctx *fasthttp.RequestCtx, gone func()) (stop func()) {
	c, ok := ctx.Conn().(*conn)
	if !ok || c.tcp() == nil {
		return func() {}
	}
	watching, cancel := context.WithCancel(context.Background())
	first := time.AfterFunc(hangUpCheck, func() {
		for watching.Err() == nil {
			if c.hungUp() {
				gone()
				return
			}
			select {
			case <-watching.Done():
			case <-time.After(hangUpCheck):
			}
		}
	})
	return func() { first.Stop(); cancel() }
}

// hungUp peeks at the socket, and so leaves a pipelined request where it is.
func (c *conn) hungUp() (closed bool) {
	raw, err := c.tcp().SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
			closed = (n == 0 && err == nil) || errors.Is(err, syscall.ECONNRESET)
			if n > 0 && c.transport != nil { // a TLS client says goodbye before it closes
				closed = peerClosed(fd)
			}
		})
	}
	return closed || err != nil
}
