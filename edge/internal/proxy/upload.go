package proxy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
)

// attachBody gives request the client's body. A small one is read whole, however it is framed, so
// that control never waits for it. A larger one becomes an upload once its first step has arrived.
func attachBody(ctx *fasthttp.RequestCtx, request *http.Request) error {
	stream, length := ctx.RequestBodyStream(), ctx.Request.Header.ContentLength()
	if stream == nil {
		return nil
	}
	start, err := io.ReadAll(io.LimitReader(stream, server.BodyStep+1))
	whole := len(start) <= server.BodyStep
	if err == nil && whole && len(start) < length {
		err = io.ErrUnexpectedEOF
	}
	switch {
	case err != nil:
		server.CloseAfterReply(ctx)
		return server.BodyError(err)
	case !whole:
		request.Body, request.ContentLength = &upload{ctx: ctx, start: start, left: length - len(start)}, int64(length)
	case len(start) > 0:
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(start)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(start))
	}
	return nil
}

// upload is a large request body on its way to control. The transport reads it from a goroutine
// of its own, which release must stop before the handler returns and fasthttp reuses the request.
type upload struct {
	ctx *fasthttp.RequestCtx
	// start is what has been read from the client and not yet passed on.
	start []byte
	// left is how many bytes the client has still to send, or negative if that is not known.
	left int
	// arrived and waited are the bytes of the present step and the time that they took. The time that control takes is not the client's fault.
	arrived int
	waited  time.Duration

	reading            sync.Mutex
	complete, released atomic.Bool
	failed             atomic.Pointer[error]
}

func (u *upload) Read(p []byte) (int, error) {
	u.reading.Lock()
	defer u.reading.Unlock()
	if len(u.start) > 0 {
		n := copy(p, u.start)
		u.start = u.start[n:]
		return n, nil
	}
	if u.complete.Load() {
		return 0, io.EOF
	}
	if u.released.Load() {
		return 0, net.ErrClosed
	}
	began := time.Now()
	// Checked again after the deadline is set, or this could undo the one that release sets.
	if err := u.ctx.Conn().SetReadDeadline(began.Add(server.ReadTimeout - u.waited)); err != nil || u.released.Load() {
		return 0, net.ErrClosed
	}
	n, err := u.ctx.RequestBodyStream().Read(p)
	u.left, u.arrived, u.waited = u.left-n, u.arrived+n, u.waited+time.Since(began)
	if u.arrived >= server.BodyStep {
		u.arrived, u.waited = 0, 0
	}
	if errors.Is(err, io.EOF) && u.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	if u.left == 0 || errors.Is(err, io.EOF) {
		u.complete.Store(true)
	} else if err != nil {
		u.failed.Store(&err)
	}
	return n, err
}

func (u *upload) Close() error { return nil }

// failure returns why the client's body could not be read, or nil.
func (u *upload) failure() error {
	if err := u.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (u *upload) release() {
	u.released.Store(true)
	if !u.complete.Load() { // control answered early, most likely to refuse
		server.CloseAfterReply(u.ctx)
		_ = u.ctx.Conn().SetReadDeadline(time.Now()) // wakes a Read that is waiting
	}
	u.reading.Lock()
	defer u.reading.Unlock()
	u.ctx = nil
}
