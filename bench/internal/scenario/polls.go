package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

const ballot = `{"option_indices": [1]}`

// ballots creates polls, and returns their paths and a script that votes on them in turn.
func (s *session) ballots(ctx context.Context, n int) ([]string, *load.Script, error) {
	polls, paths := make([]string, n), make([]string, n)
	err := several(n, func(i int) (err error) {
		polls[i], err = s.api.CreatePoll(ctx)
		paths[i] = polls[i] + "/vote"
		return err
	})
	return polls, &load.Script{Method: http.MethodPost, Paths: paths, Visitors: s.visits.Visitors, Body: ballot, Status: http.StatusOK}, err
}

func (s *session) checkVotes(ctx context.Context, polls []string, sent count) error {
	voters, err := s.api.Voters(ctx, polls)
	if err != nil {
		return err
	}
	return sent.check("votes", voters)
}

// voting is one way of casting votes.
type voting struct {
	polls, rounds int
	// fsync is Redis's appendfsync, where there is a Redis to set it on.
	fsync  string
	target *report.Target
}

func (s *session) votes(ctx context.Context) error {
	many := max(s.Links/100, 2)
	ways := []voting{{polls: 1, rounds: 1}, {polls: many, rounds: s.Rounds, target: report.AtLeast(0.12)}}
	if s.cluster() {
		// The last one leaves Redis as Waypost wants it.
		ways = []voting{{1, s.Rounds, "everysec", report.AtLeast(0.45)}, {many, s.Rounds, "everysec", report.AtLeast(0.40)}, {1, 1, "always", nil}}
		if err := rig.Pin(ctx, s.local.Redis.PID(), s.cores.Server); err != nil {
			return err
		}
		s.report.Note("The edge and Redis share the floor's one core, and the CPU time is that of both.")
	}
	plot := report.Plot{Name: "votes", Title: "Votes a second, " + s.name}
	for _, way := range ways {
		floor := s.baseline("floor", s.floor)
		edge, err := s.raceVotes(ctx, way, floor)
		if err != nil {
			return err
		}
		s.show(edge)
		if floor != nil {
			s.report.Add(edge.name+", the floor's top rate beside it", floor.topRate(), "requests/s", nil)
			s.report.Add(edge.name+", against the floor's top rate", edge.perSecond()/floor.topRate(), "×", way.target)
		}
		plot.Bars = append(plot.Bars, report.Bar{Name: edge.name, Value: edge.perSecond()})
	}
	if s.floor != nil {
		s.report.Note("The floor's top rate is the greater of its requests a second and per CPU-second.")
	}
	s.report.Draw(plot)
	return nil
}

func (s *session) raceVotes(ctx context.Context, way voting, floor *runner) (*runner, error) {
	polls, script, err := s.ballots(ctx, way.polls)
	if err != nil {
		return nil, err
	}
	// Reading a poll's results makes the live store create its tally, which a poll pays for only once.
	if err := s.checkVotes(ctx, polls, count{}); err != nil {
		return nil, err
	}
	edge, profile := s.waypost("votes on one poll", script), fmt.Sprint("votes-", way.polls)
	if way.polls > 1 {
		edge.name = "votes on " + number(way.polls) + " polls"
	}
	if way.fsync != "" {
		edge.name, edge.pids, profile = edge.name+", "+way.fsync, append(edge.pids, s.local.Redis.PID()), profile+"-"+way.fsync
		if _, err := s.local.AskRedis(ctx, "CONFIG", "SET", "appendfsync", way.fsync); err != nil {
			return nil, err
		}
	}
	if err := race(ctx, way.rounds, floor, edge); err != nil {
		return nil, err
	}
	return edge, errors.Join(s.profiled(ctx, profile, edge), s.checkVotes(ctx, polls, edge.sent))
}

func (s *session) vote(ctx context.Context, poll string) error {
	_, err := rig.Post[struct{}](ctx, rig.API{URL: s.api.URL}, poll+"/vote", ballot)
	return err
}

func (s *session) results(ctx context.Context) error {
	poll, err := s.api.CreatePoll(ctx)
	if err != nil {
		return err
	}
	if err := s.vote(ctx, poll); err != nil {
		return err
	}
	edge := s.waypost("results", s.script([]string{poll + "/results"}, http.StatusOK))
	if err := errors.Join(race(ctx, 1, edge), s.profiled(ctx, "results", edge), s.checkVotes(ctx, []string{poll}, count{1, 1})); err != nil {
		return err
	}
	s.show(edge)
	return nil
}

func (s *session) viewers(ctx context.Context) error {
	n := s.Links / 10
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil || files.Cur < uint64(n+500) {
		return errors.Join(fmt.Errorf("%d viewers need `ulimit -n %d`, and it is %d", n, n+500, files.Cur), err)
	}
	poll, err := s.api.CreatePoll(ctx)
	var before float64
	if err == nil && s.local != nil {
		if err = rig.ResetPeak(s.local.Edge.PID()); err == nil {
			before, err = s.local.MemoryInUse(ctx)
		}
	}
	if err != nil {
		return err
	}
	audience, err := load.Watch(ctx, s.api.URL+poll+"/events", n)
	if err != nil {
		return err
	}
	defer audience.Close()
	var voters int64
	var took load.Latencies
	voteAndWatch := func() error {
		cast := time.Now()
		if err := s.vote(ctx, poll); err != nil {
			return err
		}
		voters++
		seen, err := audience.Await(voters, cast)
		took = append(took, seen...)
		return err
	}
	// Each vote follows the last one's arrival at once, which is the worst moment for an edge that paces its updates.
	for range 2 * s.Rounds {
		if err := voteAndWatch(); err != nil {
			return err
		}
	}
	s.report.Add("from a vote to a viewer, p50", milliseconds(took.Quantile(0.5)), "ms", nil)
	s.report.Add("from a vote to the last of "+number(n)+" viewers, at worst", milliseconds(took.Quantile(1)), "ms", report.AtMost(1000))
	s.report.Note("The times include this program's reading of all the streams.")
	if s.local == nil {
		return nil
	}
	after, err := s.local.MemoryInUse(ctx)
	if err := errors.Join(err, s.showPeak("the edge's peak memory", s.local.Edge.PID(), report.AtMost(1000))); err != nil {
		return err
	}
	s.report.Add("heap and stack for each viewer", (after-before)/1000/float64(n), "KB", report.AtMost(10))
	return s.profile(ctx, "viewers", func() (err error) {
		for end := time.Now().Add(s.Duration); err == nil && time.Now().Before(end); {
			err = voteAndWatch()
		}
		return err
	})
}
