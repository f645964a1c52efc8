package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/room"
)

type rooms struct {
	Create      createRoom      `cmd:"" help:"Make a room."`
	List        listRooms       `cmd:"" default:"withargs" help:"List rooms, newest first."`
	Show        showRoom        `cmd:"" help:"Show a room's questions, and where the presenter is."`
	Add         addQuestion     `cmd:"" help:"Add a question."`
	Remove      removeQuestion  `cmd:"" help:"Delete a question and its votes."`
	Present     presentRoom     `cmd:"" help:"Go to a question, open or close its voting, show or hide its results."`
	Edit        editRoom        `cmd:"" help:"Change the title, the address or the order of the questions."`
	Leaderboard roomLeaderboard `cmd:"" help:"Show the scores of the quizzes that have ended."`
	Export      exportRoom      `cmd:"" help:"Write the results of every run as CSV."`
	Duplicate   duplicateRoom   `cmd:"" help:"Copy a room without its votes."`
	Reset       resetRoom       `cmd:"" help:"Start a new run, and keep the earlier results."`
	Delete      deleteRoom      `cmd:"" help:"Delete a room, its questions and their votes."`
}

// OneRoom is the argument of the commands that work on a room.
type OneRoom struct {
	Room string `arg:"" help:"The room's code."`
}

func (r OneRoom) id() string {
	if code, ok := room.ParseCode(OnePoll{r.Room}.id()); ok {
		return code
	}
	return r.Room
}

// showRoom prints a room, unless getting it failed.
func (s *session) showRoom(answer client.Answer[client.Room], err error) error {
	if err != nil {
		return err
	}
	r := answer.Value
	rows := make([][]string, len(r.Questions))
	for i, q := range r.Questions {
		rows[i] = []string{strconv.Itoa(i + 1), q.ID, string(q.Kind), terminal.Count(q.Voters), "", q.Title}
		if i == r.Current {
			rows[i][4] = describeControls(r.Voting, r.ResultsShown)
		}
	}
	s.show(answer.Raw, func() {
		s.say("%s", r.Title)
		s.say("Code %s, %s present. Join at %s, project %s", r.ID, terminal.Count(int64(r.Present)), r.JoinURL, r.ProjectorURL)
		err = s.table(terminal.Column{Title: "#", Right: true}, terminal.Column{Title: "POLL"}, terminal.Column{Title: "KIND"}, terminal.Column{Title: "ANSWERS", Right: true},
			terminal.Column{Title: "NOW"}, terminal.Column{Title: "QUESTION", Elastic: true}).Write(rows)
	})
	return err
}

func describeControls(voting, resultsShown bool) string {
	state := "closed"
	if voting {
		state = "open"
	}
	if resultsShown {
		state += ", shown"
	}
	return state
}

func (s *session) createdRoom(made client.Answer[client.Room], err error) error {
	if err == nil {
		s.show(made.Raw, func() {
			s.created(made.Value.JoinURL, made.Value.ID, made.Value.ManageToken)
			s.remark("The code is %s.", made.Value.ID)
		})
	}
	return err
}

type createRoom struct {
	Title     string               `arg:"" help:"The room's title."`
	Questions kong.FileContentFlag `placeholder:"FILE" predictor:"file" help:"A JSON list of polls, as the API takes them."`
	Alias     string               `help:"A key that leads to the room beside its code."`
	Domain    string               `help:"One of the workspace's custom domains."`
	Connection
}

func (c *createRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		r := client.NewRoom{Title: c.Title, Alias: c.Alias, Domain: c.Domain}
		if c.Questions != nil {
			if err := json.Unmarshal(c.Questions, &r.Questions); err != nil {
				return fmt.Errorf("--questions: the file is not a JSON list: %w", err)
			}
		}
		return s.createdRoom(s.CreateRoom(ctx, r))
	})
}

type listRooms struct {
	Length
	Connection
}

func (c *listRooms) Run(k *kong.Context) error {
	row := func(r client.Room) []string {
		return []string{r.ID, day(r.CreatedAt), strconv.Itoa(r.QuestionCount), r.JoinURL, r.Title}
	}
	return c.run(k, func(ctx context.Context, s *session) error {
		table := s.table(terminal.Column{Title: "CODE"}, terminal.Column{Title: "CREATED"}, terminal.Column{Title: "QUESTIONS", Right: true},
			terminal.Column{Title: "ADDRESS"}, terminal.Column{Title: "TITLE", Elastic: true})
		return printList(s, c.Length, table, row, func(limit int, visit client.Visit[client.Room]) (bool, error) { return s.Rooms(ctx, limit, visit) })
	})
}

type showRoom struct {
	OneRoom
	Connection
}

func (c *showRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error { return s.showRoom(s.Room(ctx, c.id())) })
}

type editRoom struct {
	OneRoom
	Title  *string `help:"The room's title."`
	Alias  *string `help:"A key that leads to the room beside its code. An empty one removes it."`
	Domain *string `help:"One of the workspace's custom domains, or empty for the default one."`
	Order  []int   `placeholder:"N" help:"The numbers of all the questions in their new order, such as 3,1,2."`
	Connection
}

func (c *editRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		order, err := s.pollsAt(ctx, c.id(), c.Order...)
		if err != nil {
			return err
		}
		return s.showRoom(s.EditRoom(ctx, c.id(), client.RoomChanges{Title: c.Title, Alias: c.Alias, Domain: c.Domain, Order: order}))
	})
}

type duplicateRoom struct {
	OneRoom
	Connection
}

func (c *duplicateRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error { return s.createdRoom(s.DuplicateRoom(ctx, c.id())) })
}

type resetRoom struct {
	OneRoom
	Connection
}

func (c *resetRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error { return s.showRoom(s.ResetRoom(ctx, c.id())) })
}

type deleteRoom struct {
	OneRoom
	Connection
}

func (c *deleteRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		err := s.DeleteRoom(ctx, c.id())
		if err == nil {
			s.showDeletion(deletion{Deleted: []string{c.id()}})
		}
		return err
	})
}
