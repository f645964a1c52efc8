package results

import (
	"bytes"
	"errors"
	"net"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/poll"
)

const (
	// heartbeatEvery keeps proxies from closing a quiet stream.
	heartbeatEvery = 15 * time.Second
	// stallLimit is how long a viewer may take over one event before it is dropped.
	stallLimit = 30 * time.Second
)

// streamHead needs no chunks, since the stream ends with its connection.
const streamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store, no-transform\r\n" +
	"X-Accel-Buffering: no\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n"

var errCrowded = &fault.Error{
	Code: fault.Unavailable, Message: "This server has all the live viewers that it can take. Try again shortly.",
	RetryAfter: 5 * time.Second, Cause: errors.New("--max-viewers is reached"),
}

// Format is one way to write a state as an event's data. A state is written once in each, however many watch.
type Format struct {
	slot    int
	headers string
	render  func(*State) []byte
}

const formats = 2

// AsJSON streams the results object, for any site to read.
func AsJSON() Format {
	return Format{0, "Access-Control-Allow-Origin: *\r\n", func(s *State) []byte { return s.JSON }}
}

// AsHTML streams what render makes of each state.
func AsHTML(render func(*State) []byte) Format { return Format{1, "", render} }

// Data returns the data of a state's event. It is shared, so nobody may change it.
func (f Format) Data(s *State) []byte {
	f.event(s)
	return s.events[f.slot].data
}

func (f Format) event(s *State) []byte {
	event := &s.events[f.slot]
	event.once.Do(func() {
		event.data = f.render(s)
		for line := range bytes.Lines(event.data) {
			event.text = append(append(append(event.text, "data: "...), bytes.TrimRight(line, "\r\n")...), '\n')
		}
		event.text = append(event.text, '\n')
	})
	return event.text
}

// Stream answers with server-sent events, from the present state until sees refuses the poll as it then is.
func (b *Board) Stream(ctx *fasthttp.RequestCtx, p *poll.Poll, sees func(*poll.Poll) bool, format Format) error {
	if b.viewers.Load() >= b.maxViewers {
		return errCrowded
	}
	first, err := b.Read(p)
	if err != nil {
		return err
	}
	if ctx.IsHead() {
		ctx.SetContentType("text/event-stream")
		return nil
	}
	// Taking over the connection saves the pipe, the buffers and the goroutine of a body stream.
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(conn net.Conn) {
		defer b.viewers.Add(-1)
		defer func() {
			if cause := recover(); cause != nil {
				b.env.Log.Error("a stream of results failed", "panic", cause, "stack", string(debug.Stack()))
			}
		}()
		if b.viewers.Add(1) <= b.maxViewers && send(conn, []byte(streamHead+format.headers+"\r\n")) {
			b.serve(conn, first, sees, format)
		}
	})
	return nil
}

func (b *Board) serve(conn net.Conn, shown *State, sees func(*poll.Poll) bool, format Format) {
	f, leave := b.watch(shown)
	defer leave()
	// A viewer sends nothing more, so a read returns when it has left. fasthttp reuses the reader afterwards.
	left := make(chan struct{})
	_ = conn.SetReadDeadline(time.Time{}) // if the connection is gone, the read says so
	go func() {
		defer close(left)
		_, _ = conn.Read(make([]byte, 1))
	}()
	defer func() { _ = conn.SetReadDeadline(time.Now()); <-left }()

	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for text := format.event(shown); text == nil || (sees(shown.Poll) && send(conn, text)); {
		latest := f.latest.Load()
		switch text = nil; {
		case latest.state == nil:
			return
		case latest.state.after(shown):
			shown, text = latest.state, format.event(latest.state)
			continue
		}
		select {
		case <-latest.old:
		case <-heartbeat.C:
			text = []byte(":\n\n")
		case <-left:
			return
		case <-b.stopping.Done():
			return
		}
	}
}

func send(conn net.Conn, text []byte) bool {
	if conn.SetWriteDeadline(time.Now().Add(stallLimit)) != nil {
		return false
	}
	_, err := conn.Write(text)
	return err == nil
}
