package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/shared/poll"
)

const (
	roomQuestion = `{"title": "Which of these would you try first?", "options": ["Red", "Green", "Blue", "Yellow"], "max_choices": 1}`
	roomOptions  = 4
	// costWindow is how long after a change of question the stores' work is counted.
	costWindow = 2 * time.Second
)

// lecture is a room under way, with its audience.
type lecture struct {
	*session
	hall    *load.Hall
	current int

	ID        string
	Questions []struct{ ID string }
}

func (s *session) room(ctx context.Context) error {
	n := s.Links * 15 / 100
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil || files.Cur < uint64(n+2000) {
		return errors.Join(fmt.Errorf("%d phones need `ulimit -n %d`, and it is %d", n, n+2000, files.Cur), err)
	}
	questions := strings.Repeat(roomQuestion+",", s.Rounds+2) + roomQuestion
	l, err := rig.Post[lecture](ctx, s.api, "/api/v1/rooms", `{"title": "Benchmark", "expires_in": "1d", "questions": [`+questions+`]}`)
	if err != nil {
		return err
	}
	address, err := url.Parse(s.api.URL + "/" + l.ID)
	var before float64
	if err == nil && s.local != nil {
		before, err = s.local.MemoryInUse(ctx)
		err = errors.Join(err, rig.ResetPeak(s.local.Edge.PID()))
	}
	if err != nil {
		return err
	}
	l.session, l.hall = s, load.NewHall(address, n)
	defer l.hall.Close()
	if err := l.compareCosts(ctx, max(n/100, 1), n); err != nil {
		return err
	}
	var seen, answered load.Latencies
	var cpuBefore float64
	if s.local != nil {
		if cpuBefore, err = rig.CPUSeconds(s.local.Edge.PID()); err != nil {
			return err
		}
	}
	for range s.Rounds {
		sightings, err := l.next(ctx)
		if err != nil {
			return err
		}
		took, err := l.answer(ctx)
		if err != nil {
			return err
		}
		seen, answered = append(seen, sightings...), append(answered, took)
	}
	s.report.Add("from the presenter's request to a phone, p50", milliseconds(seen.Quantile(0.5)), "ms", nil)
	s.report.Add("from the presenter's request to the last of "+number(n)+" phones, at worst", milliseconds(seen.Quantile(1)), "ms", report.AtMost(1000))
	s.report.Add("until all have answered, at worst", milliseconds(answered.Quantile(1)), "ms", report.AtMost(5000))
	s.report.Note("The times include this program's work for all the phones. Each vote comes on a new connection.")
	if s.local == nil {
		return nil
	}
	cpuAfter, cpuErr := rig.CPUSeconds(s.local.Edge.PID())
	s.report.Add("the edge's CPU time for one phone's question and answer", (cpuAfter-cpuBefore)*1e6/float64(n*s.Rounds), "µs", nil)
	after, err := s.local.MemoryInUse(ctx)
	s.report.Add("heap and stack for each phone", (after-before)/1000/float64(n), "KB", nil)
	return errors.Join(cpuErr, err, s.showPeak("the edge's peak memory", s.local.Edge.PID(), report.AtMost(500)))
}

// compareCosts fills the hall to each size in turn, and counts what a change of question costs the stores there.
func (l *lecture) compareCosts(ctx context.Context, sizes ...int) error {
	var costs []float64
	for _, size := range sizes {
		if err := l.hall.Join(ctx, size-l.hall.Size(), l.poll()); err != nil {
			return err
		}
		if !l.cluster() {
			continue
		}
		before, err := l.local.StoreOperations(ctx)
		window := time.After(costWindow)
		if err == nil {
			_, err = l.next(ctx)
		}
		if err != nil {
			return err
		}
		<-window
		after, err := l.local.StoreOperations(ctx)
		if err != nil {
			return err
		}
		costs = append(costs, after-before)
		l.report.Add("Redis and MongoDB in the "+costWindow.String()+" after a change of question, "+number(size)+" phones", after-before, "operations", nil)
	}
	if len(costs) > 0 {
		l.report.Add("the large hall's operations against the small one's", costs[len(costs)-1]/costs[0], "×", report.AtMost(1.25))
	}
	return nil
}

func (l *lecture) poll() string { return l.Questions[l.current].ID }

// next moves on, and returns how long each phone took to show the question.
func (l *lecture) next(ctx context.Context) (load.Latencies, error) {
	l.current++
	asked := time.Now()
	if _, err := rig.Patch[struct{}](ctx, l.api, "/api/v1/rooms/"+l.ID, fmt.Sprintf(`{"current": %d, "voting": true}`, l.current)); err != nil {
		return nil, err
	}
	return l.hall.Await(l.poll(), asked)
}

// answer has every phone vote, and fails unless each option has exactly its votes.
func (l *lecture) answer(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	if err := l.hall.Answer(ctx, roomOptions); err != nil {
		return 0, err
	}
	took := time.Since(began)
	results, err := rig.Get[poll.Results](ctx, l.api, "/api/v1/polls/"+l.poll()+"/results")
	if err != nil {
		return 0, err
	}
	n := int64(l.hall.Size())
	err = (&count{n, n}).check("ballots", results.Voters)
	for i, option := range results.Votes {
		want := (n + roomOptions - 1 - int64(i)) / roomOptions
		err = errors.Join(err, (&count{want, want}).check("votes for "+option.Option, option.Votes))
	}
	return took, err
}
