package rooms

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/edge/internal/sse"
	"waypost/shared/i18n"
	"waypost/shared/page"
	"waypost/shared/room"
	"waypost/shared/store"
)

// screen is a kind of viewer. Each has a feed of its own, so that the projector's counts wake no phone.
type screen string

const (
	phone     screen = "phone"
	projector screen = "projector"
	program   screen = "program"
)

const (
	// tick is how often a feed looks whether the presenter has moved.
	tick = 50 * time.Millisecond
	// mostHeld is how long a question that is being opened is held back, so that no phone first shows it as closed.
	mostHeld = time.Second
	// The results are read every readInterval, or less often if the viewers' events would take more than these a second.
	readInterval    = 250 * time.Millisecond
	eventsPerSecond = 10_000
	bytesPerSecond  = 50 << 20

	// countInterval is how often the audience of all edges is added up, and how soon a change in this edge's is reported.
	countInterval = time.Second
	countTimeout  = time.Second
)

func subject(roomID string, on screen) string { return roomID + "/" + string(on) }

// feed publishes a room's states for one kind of viewer. It keeps the last state while a store is unavailable, and keeps trying.
func (h *Handler) feed(ctx context.Context, subject string, f *sse.Feed[state]) {
	id, kind, _ := strings.Cut(subject, "/")
	on := screen(kind)
	if on != projector {
		go h.report(ctx, id, on, f)
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var readAt, heldSince, countedAt time.Time
	present := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		r, err := h.Cache.Room(id)
		if err != nil {
			continue
		}
		if r == nil || r.CheckPublic(time.Now()) != nil {
			f.Publish(nil)
			continue
		}
		sc, err := h.sceneOf(r)
		if err != nil {
			continue
		}
		last := f.Latest()
		moved := last == nil || !sc.same(last.scene)
		if sc.question == nil || !r.Pending(sc.question) {
			heldSince = time.Time{}
		} else if heldSince.IsZero() {
			heldSince = time.Now()
		}
		if time.Since(heldSince) < mostHeld || !moved && time.Since(readAt) < pace(f.Viewers(), last) {
			continue
		}
		next, err := h.read(sc)
		if readAt = time.Now(); err != nil {
			continue
		}
		if on != phone && time.Since(countedAt) >= countInterval {
			present, countedAt = h.count(id), time.Now()
		}
		if next.present = present; moved || next.differs(last, on) {
			f.Publish(next)
		}
	}
}

// pace is how long to wait between two updates of the results. A move of the presenter never waits.
func pace(viewers int, last *state) time.Duration {
	n := time.Duration(viewers) * time.Second
	return max(readInterval, n/eventsPerSecond, n/bytesPerSecond*time.Duration(last.largest.Load()))
}

// differs reports whether two states of one scene look different on a kind of screen.
func (s *state) differs(other *state, on screen) bool {
	if s.shown != other.shown || s.shown && s.counted != other.counted || s.standings != other.standings || !slices.Equal(s.alwaysOpen, other.alwaysOpen) {
		return true
	}
	return on != phone && (s.answered() != other.answered() || s.present != other.present)
}

// report tells the live store how many follow the room here, until ctx ends. A report that fails is made again.
func (h *Handler) report(ctx context.Context, roomID string, on screen, f *sse.Feed[state]) {
	var reported int
	var reportedAt time.Time
	send := func(followers int) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countTimeout)
		defer cancel()
		if h.Stores.Audiences.Report(ctx, roomID, h.name+string(on), followers) == nil {
			reported, reportedAt = followers, time.Now()
		}
	}
	ticker := time.NewTicker(countInterval)
	defer ticker.Stop()
	for {
		if followers := f.Viewers(); followers != reported || time.Since(reportedAt) > store.AudienceLife/3 {
			send(followers)
		}
		select {
		case <-ctx.Done():
			send(0)
			return
		case <-ticker.C:
		}
	}
}

// count returns how many follow the room on all edges. If the live store fails, reading the results reports that.
func (h *Handler) count(roomID string) int {
	ctx, cancel := context.WithTimeout(context.Background(), countTimeout)
	defer cancel()
	present, _ := h.Stores.Audiences.Count(ctx, roomID)
	return present
}

// current returns the room's state for a kind of screen. While that has a feed, a newcomer costs the stores nothing.
func (h *Handler) current(r *room.Room, on screen) (*state, error) {
	sc, err := h.sceneOf(r)
	if err != nil {
		return nil, err
	}
	if latest := h.hub.Latest(subject(r.ID, on)); latest != nil && latest.same(sc) {
		return latest, nil
	}
	s, err := h.read(sc)
	if err == nil && on != phone {
		s.present = h.count(r.ID)
	}
	return s, err
}

// format is a way to render a state. Each state is rendered once in each format, however many watch.
type format struct {
	on       screen
	language i18n.Language
}

// render returns a state's data, and that as an event. Both are shared and must not be modified.
func (h *Handler) render(s *state, f format) (data, text []byte) {
	slot := 0
	switch f.on {
	case phone:
		slot = 1 + int(f.language)
	case projector:
		slot = 1 + i18n.Count + int(f.language)
	case program:
	}
	event := &s.events[slot]
	event.once.Do(func() {
		var out bytes.Buffer
		var err error
		if f.on == program {
			err = json.NewEncoder(&out).Encode(s.event())
		} else {
			err = h.replies.Pages.In(f.language).RenderPart(&out, string(f.on), string(f.on)+"-stage", newStage(s))
		}
		if err != nil {
			h.env.Log.Error("a room's event failed", "error", err)
		}
		event.data, event.text = out.Bytes(), sse.Event(out.Bytes())
		s.largest.Store(max(s.largest.Load(), int64(len(event.text))))
	})
	return event.data, event.text
}

// stream answers with server-sent events, starting with the present state.
func (h *Handler) stream(ctx *fasthttp.RequestCtx, r *room.Room, f format, headers string) error {
	if err := h.Streams.CheckPlace(); err != nil {
		return err
	}
	first, err := h.current(r, f.on)
	if err != nil {
		return err
	}
	event := func(s *state) []byte { _, text := h.render(s, f); return text }
	event(first) // here, so that no viewer's small stack grows for a template
	h.hub.Stream(ctx, sse.Viewer[state]{
		Subject: subject(r.ID, f.on), Headers: headers, First: first, Event: event,
		Follows: func(next, seen *state) bool {
			return next.after(seen.scene) && !bytes.Equal(event(next), event(seen))
		},
	})
	return nil
}

// follow answers a page's script: with its stream, with one event where there is no place for a stream, or with the player's own score.
func (h *Handler) follow(ctx *fasthttp.RequestCtx, r *room.Room) error {
	f, query := format{phone, server.Language(ctx)}, ctx.QueryArgs()
	if query.Has("projector") {
		f.on = projector
	}
	if !query.Has("once") && !query.Has("score") {
		return h.stream(ctx, r, f, "Content-Language: "+f.language.String()+"\r\nVary: Accept-Language\r\n")
	}
	s, err := h.current(r, f.on)
	if err != nil {
		return err
	}
	if server.SetPageHeaders(ctx, page.Strict); query.Has("score") {
		ctx.SuccessString("text/plain; charset=utf-8", h.ownScore(ctx, s).In(f.language))
	} else {
		data, _ := h.render(s, f)
		ctx.SetBody(data)
	}
	return nil
}
