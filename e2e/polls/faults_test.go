package polls

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
	"waypost/shared/fault"
)

// lossyProxy stands before Redis. It passes every batch of votes on, and cuts the connection in place of every fifth reply to one.
type lossyProxy struct {
	batches, dropped atomic.Int64
}

func (p *lossyProxy) listen(t *testing.T, upstream string) (address string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	stack.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(client, upstream)
		}
	}()
	return listener.Addr().String()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }

func (p *lossyProxy) relay(client net.Conn, upstream string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", upstream) // ends with the client
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer func() { _ = server.Close() }()
		_, _ = io.Copy(writerFunc(func(request []byte) (int, error) {
			doomed.Store(bytes.Contains(request, []byte(":sent:")) && p.batches.Add(1)%5 == 0)
			return server.Write(request)
		}), client)
	}()
	_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
		if doomed.Load() {
			p.dropped.Add(1)
			return 0, net.ErrClosed
		}
		return client.Write(reply)
	}), server)
}

// crowd votes without pause on all edges. On one poll it retries with an Idempotency-Key until it is answered; on the other it never retries.
type crowd struct {
	retried, answered, unsure atomic.Int64
	done                      atomic.Bool
	voters                    sync.WaitGroup
}

func (c *crowd) start(t *testing.T, s *stack.Stack, withKeys, without ballotBox) {
	for voter := range 6 {
		c.voters.Go(func() {
			for n := 0; !c.done.Load(); n++ {
				if r, _ := s.Edges[n%2].Client().Try(t.Context(), http.MethodPost, without.api+"/vote", ballot("0, 2")); r.Status == http.StatusOK {
					c.answered.Add(1)
				} else {
					c.unsure.Add(1)
				}
				for try := n; t.Context().Err() == nil; try++ {
					edge := s.Edges[try%2].Client().With("Idempotency-Key", fmt.Sprintf("voter-%d-vote-%08d", voter, n))
					if r, _ := edge.Try(t.Context(), http.MethodPost, withKeys.api+"/vote", ballot("1")); r.Status == http.StatusOK {
						c.retried.Add(1)
						break
					}
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
}

func (c *crowd) awaitMore(t *testing.T) {
	t.Helper()
	want := c.answered.Load() + 100
	stack.Eventually(t, func() error {
		if got := c.answered.Load(); got < want {
			return fmt.Errorf("%d votes were answered, want %d", got, want)
		}
		return nil
	})
}

func TestVotesThroughFailures(t *testing.T) {
	engine, proxy := enginetest.Start(t, local.StartRedis), new(lossyProxy)
	s := stack.Start(t, stack.Options{
		Setup: stack.Cluster, Edges: 2, Flags: []string{"--rate-limits=false"},
		RedisURL: strings.Replace(engine.URL, engine.Addr, proxy.listen(t, engine.Addr), 1),
	})

	t.Run("no answered vote is lost and none counts twice", func(t *testing.T) {
		withKeys, without, c := create(t, s.Client(), ""), create(t, s.Client(), ""), new(crowd)
		c.start(t, s, withKeys, without)
		defer c.done.Store(true)
		c.awaitMore(t)
		if proxy.dropped.Load() == 0 {
			t.Error("the proxy dropped no reply")
		}
		stack.Must(t, s.Edges[1].Kill())
		c.awaitMore(t)
		stack.Must(t, s.Edges[1].Start(t.Context()))
		stack.Must(t, engine.Kill())
		refused(t, withKeys.vote(t, s.Client(), "0"), fault.Unavailable)
		stack.Must(t, engine.Start(t.Context()))
		c.awaitMore(t)
		c.done.Store(true)
		c.voters.Wait()

		withKeys.expectVotes(t, 0, c.retried.Load(), 0)
		got := without.results(t).Voters
		if without.expectVotes(t, got, 0, got); got < c.answered.Load() || got > c.answered.Load()+c.unsure.Load() {
			t.Errorf("%d votes are counted; %d were answered and %d got no answer", got, c.answered.Load(), c.unsure.Load())
		}
	})

	t.Run("lost replies alone leave the count exact", func(t *testing.T) {
		p := create(t, s.Client(), "")
		for range 30 {
			p.vote(t, lastEdge(s), "0").Expect(t, http.StatusOK)
		}
		p.expectVotes(t, 30, 0, 0)
	})

	t.Run("a frozen Redis is 503, and the retry counts once", func(t *testing.T) {
		p, c := create(t, s.Client(), ""), s.Client().With("Idempotency-Key", "sent to a frozen Redis")
		p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
		stack.Must(t, engine.Freeze())
		frozen := p.vote(t, c, "1")
		stack.Must(t, engine.Thaw())
		refused(t, frozen, fault.Unavailable)
		stack.Eventually(t, func() error { return p.vote(t, c, "1").Is(http.StatusOK) })
		p.expectVotes(t, 1, 1, 0)
	})

	t.Run("a wiped Redis resumes from the catalog", func(t *testing.T) {
		open, closed := create(t, s.Client(), `"one_vote_per": "invite", "kind": "ranked"`), create(t, s.Client(), "")
		invites := open.invites(t, 2)
		open.voteInvited(t, invites[0].Token, "2, 1").Expect(t, http.StatusOK)
		closed.vote(t, s.Client(), "1").Expect(t, http.StatusOK)
		closed.owner.Post(t, closed.api+"/close", "").Expect(t, http.StatusOK)

		own := redis.NewClient(&redis.Options{Addr: engine.Addr})
		defer func() { _ = own.Close() }()
		stack.Eventually(t, func() error {
			if stamp := own.HGet(t.Context(), "poll:{"+open.ID+"}:info", "archived").Val(); !strings.HasSuffix(stamp, ".1") {
				return fmt.Errorf("the archived state is %q", stamp)
			}
			return nil
		})
		stack.Must(t, own.FlushAll(t.Context()).Err())

		refused(t, open.voteInvited(t, invites[0].Token, "0"), fault.AlreadyVoted)
		open.voteInvited(t, invites[1].Token, "0").Expect(t, http.StatusOK)
		open.expectVotes(t, 1, 0, 1)
		closed.expectVotes(t, 0, 1, 0)
		refused(t, closed.vote(t, lastEdge(s), "0"), fault.PollClosed)
	})
}
