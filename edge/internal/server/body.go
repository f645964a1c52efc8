package server

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
)

// BodyStep is how much of a body must arrive in each ReadTimeout.
const BodyStep = 64 << 10

var errSlow = fault.New(fault.Timeout, "The request came too slowly. Its headers, and each %d KiB of its body, may take %.0f seconds.", BodyStep>>10, ReadTimeout.Seconds())

// ReadBody reads a request's body, reusing dst's capacity, and refuses one of more than limit bytes.
// The server streams bodies, so ctx.PostBody and ctx.PostArgs would read without a limit.
func ReadBody(ctx *fasthttp.RequestCtx, dst []byte, limit int) ([]byte, error) {
	length, stream := ctx.Request.Header.ContentLength(), ctx.RequestBodyStream()
	var err error
	switch {
	case length > limit:
	case stream == nil: // there is no body, or it came the short way
		return append(dst[:0], ctx.Request.Body()...), nil
	case length >= 0:
		dst = append(dst[:0], make([]byte, length)...)
		_, err = io.ReadFull(stream, dst)
	default:
		buffer := bytes.NewBuffer(dst[:0])
		_, err = buffer.ReadFrom(io.LimitReader(stream, int64(limit)+1))
		dst, length = buffer.Bytes(), buffer.Len()
	}
	if length > limit {
		CloseAfterReply(ctx)
		return nil, fault.New(fault.TooLarge, "The body of this request may have at most %d KiB.", limit>>10)
	}
	if err != nil {
		CloseAfterReply(ctx)
		return nil, BodyError(err)
	}
	return dst, nil
}

// BodyError returns the client's error for a failure in reading a request's body.
func BodyError(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errSlow
	}
	return fault.New(fault.InvalidRequest, "The body of the request was cut off. Send it again.")
}
