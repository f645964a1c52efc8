package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Paced is the result of a run at a fixed rate.
type Paced struct {
	// Took runs from when each request was due, so a stall counts against every request that it held up.
	Took Latencies
	// Late is the generator's own delay in sending the requests for which a connection was free. Took includes it.
	Late    Latencies
	Elapsed time.Duration
}

// Pace sends a script whose answers have no body to a plain HTTP server, at a fixed rate.
//
// vegeta cannot reach half the floor's rate from one core, and Go's timers are a millisecond coarse, which
// would drown the difference between two servers. So this is one loop around select(2), on bare sockets.
func Pace(ctx context.Context, base string, script *Script, perSecond float64, duration time.Duration) (Paced, error) {
	host := strings.TrimPrefix(base, "http://")
	p := pacer{
		script: script, total: int(perSecond * duration.Seconds()), gap: float64(time.Second) / perSecond,
		first: rand.IntN(1 << 30), want: fmt.Appendf(nil, "HTTP/1.1 %d", script.Status),
	}
	for _, visitor := range script.Visitors {
		p.rests = append(p.rests, script.rest(host, visitor))
	}
	for range Connections {
		file, err := dialBare(host)
		if err != nil {
			return Paced{}, err
		}
		defer file.Close()
		p.free = append(p.free, &socket{fd: int(file.Fd())})
	}
	p.Took, p.Late = make(Latencies, 0, p.total), make(Latencies, 0, p.total)
	p.began = time.Now()
	for len(p.Took) < p.total {
		if err := errors.Join(ctx.Err(), p.sendDue(), p.receive()); err != nil {
			return Paced{}, err
		}
	}
	p.Elapsed = time.Since(p.began)
	return p.Paced, nil
}

// dialBare returns a connection that Go's poller does not watch, and so is not woken by.
func dialBare(host string) (*os.File, error) {
	address, err := net.ResolveTCPAddr("tcp4", host)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), host)
	if fd >= unix.FD_SETSIZE {
		return nil, errors.Join(errors.New("too many files are open for select"), file.Close())
	}
	if err := unix.Connect(fd, &unix.SockaddrInet4{Port: address.Port, Addr: address.AddrPort().Addr().As4()}); err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to %s: %w", host, err), file.Close())
	}
	return file, nil
}

type socket struct {
	fd       int
	due      time.Duration
	answer   [2048]byte
	received int
}

type pacer struct {
	Paced
	script             *Script
	rests              []string
	want, request      []byte
	total, sent, first int
	gap                float64
	began              time.Time
	free, busy         []*socket
	// held says that requests are overdue because every connection is waiting for the server.
	held bool
}

func (p *pacer) nextDue() time.Duration { return time.Duration(float64(p.sent) * p.gap) }

func (p *pacer) sendDue() error {
	for ; p.sent < p.total; p.sent++ {
		late := time.Since(p.began) - p.nextDue()
		if late < 0 || len(p.free) == 0 {
			p.held = late >= 0
			return nil
		}
		if !p.held {
			p.Late = append(p.Late, late)
		}
		s := p.free[0]
		p.free, p.busy, s.due = p.free[1:], append(p.busy, s), p.nextDue()
		n := p.first + p.sent
		p.request = append(append(p.request[:0], p.script.start(p.script.Paths[n%len(p.script.Paths)])...), p.rests[n%len(p.rests)]...)
		if _, err := unix.Write(s.fd, p.request); err != nil {
			return fmt.Errorf("sending a request: %w", err)
		}
	}
	return nil
}

// receive waits for answers until the next request is due.
func (p *pacer) receive() error {
	wait := patience
	if p.sent < p.total && len(p.free) > 0 {
		wait = min(max(p.nextDue()-time.Since(p.began), 0), patience-1)
	}
	var ready unix.FdSet
	highest := 0
	for _, s := range p.busy {
		ready.Set(s.fd)
		highest = max(highest, s.fd)
	}
	timeout := unix.NsecToTimeval(wait.Nanoseconds())
	switch n, err := unix.Select(highest+1, &ready, nil, nil, &timeout); {
	case errors.Is(err, unix.EINTR):
		return nil
	case err != nil:
		return err
	case n == 0 && wait == patience:
		return fmt.Errorf("no answer came for %v", patience)
	}
	waiting := p.busy[:0]
	for _, s := range p.busy {
		if ready.IsSet(s.fd) {
			n, err := unix.Read(s.fd, s.answer[s.received:])
			if n <= 0 {
				return errors.Join(errors.New("the server closed a connection"), err)
			}
			s.received += n
		}
		answer := s.answer[:s.received]
		if !bytes.Contains(answer, []byte("\r\n\r\n")) {
			waiting = append(waiting, s)
			continue
		}
		if !bytes.HasPrefix(answer, p.want) {
			return fmt.Errorf("wrong answer: %.200q", answer)
		}
		p.Took, p.free, s.received = append(p.Took, time.Since(p.began)-s.due), append(p.free, s), 0
	}
	p.busy = waiting
	return nil
}
