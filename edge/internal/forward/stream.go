package forward

import (
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/front"
)

// upload is a request body on its way to control. The transport reads it from a goroutine
// of its own, which must be shut out before the handler returns and fasthttp reuses the request.
type upload struct {
	ctx *fasthttp.RequestCtx
	// left is how many bytes are still to come, or negative while that is not known.
	left int

	reading            sync.Mutex
	complete, released atomic.Bool
}

func (u *upload) Read(p []byte) (int, error) {
	u.reading.Lock()
	defer u.reading.Unlock()
	if u.complete.Load() {
		return 0, io.EOF
	}
	if u.released.Load() {
		return 0, net.ErrClosed
	}
	// Checked again after the deadline is set, or this could undo the one that release sets.
	if err := u.ctx.Conn().SetReadDeadline(time.Now().Add(stall)); err != nil || u.released.Load() {
		return 0, net.ErrClosed
	}
	n, err := u.ctx.RequestBodyStream().Read(p)
	u.left -= n
	u.complete.Store(u.left == 0 || errors.Is(err, io.EOF))
	return n, err
}

func (u *upload) Close() error { return nil }

func (u *upload) release() {
	u.released.Store(true)
	if !u.complete.Load() { // control answered early, most likely to refuse
		front.Abandon(u.ctx)
		_ = u.ctx.Conn().SetReadDeadline(time.Now()) // wakes a Read that is waiting
	}
	u.reading.Lock()
	defer u.reading.Unlock()
	u.ctx = nil
}

// download is control's answer on its way to the client. fasthttp reads and closes it after the handler returns.
type download struct {
	body io.ReadCloser
	conn net.Conn
	end  func()
	once sync.Once
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	_ = d.conn.SetWriteDeadline(time.Now().Add(stall)) // if the connection is gone, the write will say so
	return n, err
}

func (d *download) Close() error {
	defer d.once.Do(d.end)
	return d.body.Close()
}
