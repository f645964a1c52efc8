package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"time"

	"github.com/valyala/fasthttp"
)

// Stream answers with a body whose length may be unknown (-1), and closes the body when it has been sent.
// The status and the headers must be set before.
func Stream(ctx *fasthttp.RequestCtx, body io.ReadCloser, length int) {
	c, ok := ctx.Conn().(*conn)
	if length >= 0 || ctx.Request.Header.IsHTTP11() || !ok || c.tcp() == nil {
		ctx.SetBodyStream(body, length)
		return
	}
	// fasthttp would send chunks, which HTTP/1.0 does not have. There the body ends with the connection.
	defer func() { _ = body.Close() }() // it has been read, or the client is gone
	const untilClose = -2
	ctx.Response.Header.SetContentLength(untilClose)
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {})

	// Until the body is whole, a close is a reset, so that the client cannot take half a file for all of it.
	// If the connection is gone, the write will say so.
	_ = errors.Join(c.tcp().SetLinger(0), c.SetWriteDeadline(time.Now().Add(writeTimeout)))
	head := bytes.NewReader(ctx.Response.Header.Header())
	if _, err := io.Copy(c, io.MultiReader(head, body)); err != nil {
		_ = c.tcp().Close()
		return
	}
	_ = c.tcp().SetLinger(-1)
}
