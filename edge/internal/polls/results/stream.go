package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/poll"
)

const (
	// heartbeatInterval keeps proxies from closing a quiet stream.
	heartbeatInterval = 15 * time.Second
	// writeTimeout is how long a viewer may take to receive one event before it is disconnected.
	writeTimeout = 30 * time.Second
)

// streamHead needs no chunks, since the stream ends with its connection.
const streamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store, no-transform\r\n" +
	"X-Accel-Buffering: no\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n"

const refusalHead = "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nCache-Control: private, no-store\r\n" +
	"Retry-After: %d\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"

var errTooManyViewers = &fault.Error{
	Code: fault.Unavailable, Message: "This server has all the live viewers that it can take. Try again shortly.",
	RetryAfter: 5 * time.Second, Cause: errors.New("--max-viewers is reached"),
}

// Format renders a state as an event's data. Each state is rendered once for each format, however many watch.
type Format struct {
	slot    int
	headers string
	render  func(*State) []byte
}

// formats counts JSON, and HTML in each language.
const formats = 1 + i18n.Count

// AsJSON streams the results object, for any site to read.
func AsJSON() Format {
	return Format{0, "Access-Control-Allow-Origin: *\r\n", func(s *State) []byte { return s.JSON }}
}

// AsHTML streams the HTML that render returns for each state, which is in the language l.
func AsHTML(l i18n.Language, render func(*State) []byte) Format {
	return Format{1 + int(l), "Content-Language: " + l.String() + "\r\nVary: Accept-Language\r\n", render}
}

// Data returns the data of a state's event. It is shared and must not be modified.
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

// Stream answers with server-sent events, starting with the current state, for as long as allowed returns true.
func (s *Service) Stream(ctx *fasthttp.RequestCtx, p *poll.Poll, allowed func(*poll.Poll) bool, format Format) error {
	if s.viewers.Load() >= s.maxViewers {
		return errTooManyViewers
	}
	first, err := s.Read(p)
	if err != nil {
		return err
	}
	if ctx.IsHead() {
		ctx.SetContentType("text/event-stream")
		return nil
	}
	// A detached viewer costs one small goroutine, and none of the server's buffers.
	server.Detach(ctx, func(conn net.Conn) {
		defer conn.Close()
		// The place is taken only here, because Detach may never call this function.
		if s.viewers.Add(1) > s.maxViewers {
			s.viewers.Add(-1)
			refuse(conn)
			return
		}
		defer s.viewers.Add(-1)
		defer func() {
			if cause := recover(); cause != nil {
				s.env.Log.Error("a stream of results failed", "panic", cause, "stack", string(debug.Stack()))
			}
		}()
		if send(conn, []byte(streamHead+format.headers+"\r\n")) {
			s.serve(conn, first, allowed, format)
		}
	})
	return nil
}

// refuse answers a detached viewer who lost the race for the last place.
func refuse(conn net.Conn) {
	body, _ := json.Marshal(errTooManyViewers) // three strings cannot fail
	send(conn, fmt.Appendf(nil, refusalHead+"%s\n", errTooManyViewers.RetrySeconds(), len(body)+1, body))
}

func (s *Service) serve(conn net.Conn, shown *State, allowed func(*poll.Poll) bool, format Format) {
	f, leave := s.watch(shown, conn)
	defer leave()
	var heartbeatAt time.Time
	for text, input := format.event(shown), make([]byte, 1); ; {
		if text != nil {
			if !allowed(shown.Poll) || !send(conn, text) {
				return
			}
			text, heartbeatAt = nil, time.Now().Add(heartbeatInterval)
		}
		// The deadline is set before the feed is checked, so that it cannot overwrite the feed's wake-up.
		_ = conn.SetReadDeadline(heartbeatAt) // if the connection is gone, the read says so
		switch latest := f.latest.Load(); {
		case latest == nil || s.stopping.Err() != nil:
			return
		case latest.after(shown):
			shown, text = latest, format.event(latest)
		case !time.Now().Before(heartbeatAt):
			text = []byte(":\n\n")
		default:
			// A viewer sends nothing more, so anything but a timeout means that it has left.
			if _, err := conn.Read(input); !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
	}
}

func send(conn net.Conn, text []byte) bool {
	if conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil {
		return false
	}
	_, err := conn.Write(text)
	return err == nil
}
