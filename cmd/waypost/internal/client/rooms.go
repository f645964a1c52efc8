package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"waypost/shared/room"
)

// Room is what the command line shows of a room. A list leaves out its questions and controls.
type Room struct {
	ID            string    `json:"id"`
	Title         string    `json:"title"`
	JoinURL       string    `json:"join_url"`
	ProjectorURL  string    `json:"projector_url"`
	QuestionCount int       `json:"question_count"`
	CreatedAt     time.Time `json:"created_at"`
	Questions     []Poll    `json:"questions"`
	room.Controls
	Present     int    `json:"present"`
	ManageToken string `json:"manage_token"`
}

// NewRoom is the body that makes a room. Its questions are passed on as they were written.
type NewRoom struct {
	Title     string            `json:"title"`
	Alias     string            `json:"alias,omitempty"`
	Domain    string            `json:"domain,omitempty"`
	Questions []json.RawMessage `json:"questions,omitempty"`
}

// RoomChanges is the body that edits a room. What is nil stays as it is.
type RoomChanges struct {
	Title        *string  `json:"title,omitempty"`
	Alias        *string  `json:"alias,omitempty"`
	Domain       *string  `json:"domain,omitempty"`
	Order        []string `json:"order,omitempty"`
	Current      *int     `json:"current,omitempty"`
	Voting       *bool    `json:"voting,omitempty"`
	ResultsShown *bool    `json:"results_shown,omitempty"`
}

func roomPath(id string) string { return "/rooms/" + url.PathEscape(id) }

// CreateRoom makes a room.
func (c *Client) CreateRoom(ctx context.Context, r NewRoom) (Answer[Room], error) {
	return call[Room](ctx, c, withJSON(http.MethodPost, "/rooms", r))
}

// Rooms visits up to limit rooms, or all if limit is 0, newest first, and reports whether more follow.
func (c *Client) Rooms(ctx context.Context, limit int, visit Visit[Room]) (bool, error) {
	return list(ctx, c, "/rooms", url.Values{}, limit, visit)
}

// Room returns a room with its questions.
func (c *Client) Room(ctx context.Context, id string) (Answer[Room], error) {
	return call[Room](ctx, c, get(roomPath(id), nil))
}

// EditRoom presents or edits a room.
func (c *Client) EditRoom(ctx context.Context, id string, changes RoomChanges) (Answer[Room], error) {
	return call[Room](ctx, c, withJSON(http.MethodPatch, roomPath(id), changes))
}

// AddQuestion adds a question at the end of a room.
func (c *Client) AddQuestion(ctx context.Context, id string, question NewPoll) (Answer[Room], error) {
	return call[Room](ctx, c, withJSON(http.MethodPost, roomPath(id)+"/questions", question))
}

// RemoveQuestion deletes a question and its votes.
func (c *Client) RemoveQuestion(ctx context.Context, id, pollID string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: roomPath(id) + "/questions/" + url.PathEscape(pollID)})
	return err
}

// DuplicateRoom copies a room without its votes.
func (c *Client) DuplicateRoom(ctx context.Context, id string) (Answer[Room], error) {
	return call[Room](ctx, c, request{method: http.MethodPost, path: roomPath(id) + "/duplicate"})
}

// ResetRoom starts a new run.
func (c *Client) ResetRoom(ctx context.Context, id string) (Answer[Room], error) {
	return call[Room](ctx, c, request{method: http.MethodPost, path: roomPath(id) + "/reset"})
}

// Leaderboard returns the scores of a room's quizzes.
func (c *Client) Leaderboard(ctx context.Context, id string) (Answer[room.Leaderboard], error) {
	return call[room.Leaderboard](ctx, c, get(roomPath(id)+"/leaderboard", nil))
}

// ExportRoom copies a room's results to w as CSV. After an error, what was written is incomplete.
func (c *Client) ExportRoom(ctx context.Context, id string, w io.Writer) error {
	return c.download(ctx, get(roomPath(id)+"/export", nil), w)
}

// DeleteRoom deletes a room, its questions and their votes.
func (c *Client) DeleteRoom(ctx context.Context, id string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: roomPath(id)})
	return err
}
