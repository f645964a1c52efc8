package results

import (
	"context"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/sse"
	"waypost/shared/i18n"
	"waypost/shared/poll"
)

// feedInterval is how often a watched poll is read, and so the highest rate of events.
const feedInterval = 250 * time.Millisecond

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
		event.text = sse.Event(event.data)
	})
	return event.text
}

// Stream answers with server-sent events, starting with the current state, for as long as allowed returns true.
func (s *Service) Stream(ctx *fasthttp.RequestCtx, p *poll.Poll, allowed func(*poll.Poll) bool, format Format) error {
	if err := s.streams.CheckPlace(); err != nil {
		return err
	}
	first, err := s.Read(p)
	if err != nil {
		return err
	}
	s.hub.Stream(ctx, sse.Viewer[State]{
		Subject: p.ID, Headers: format.headers, First: first, Follows: (*State).after, Event: format.event,
		Allowed: func(shown *State) bool { return allowed(shown.Poll) },
	})
	return nil
}

// feed publishes a poll's results while it has viewers. It keeps the last state while a store is unavailable, and keeps trying.
func (s *Service) feed(ctx context.Context, id string, f *sse.Feed[State]) {
	ticker := time.NewTicker(feedInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var state *State
		p, err := s.lookUp(id)
		if p != nil {
			state, err = s.Read(p)
		}
		if err == nil && state != f.Latest() {
			f.Publish(state)
		}
	}
}
