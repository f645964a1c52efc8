package storage

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/ballotbox"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/cluster"
	"waypost/shared/store/storetest"
)

func TestAnEdgeDoesItsWorkOverTLSWithTheDocumentedRightsAndNoMore(t *testing.T) {
	cert := certificate(t)
	mongoAs, grant := lockedMongo(t, cert)
	redisAs, redisAdmin := lockedRedis(t, cert)
	s := stack.Start(t, stack.Options{
		Setup: stack.Cluster, MongoURL: mongoAs("control"), RedisURL: redisAs("default"),
		EdgeFlags: []string{"--mongo-url", mongoAs("edge"), "--redis-url", redisAs("edge")},
	})
	useEverything(t, s)
	askForACertificate(t, s.Edges[0], redisAdmin, func() { grant(documented(t, "js")) })
	if denied, err := redisAdmin.ACLLog(t.Context(), 10).Result(); err != nil || len(denied) > 0 {
		for _, entry := range denied {
			t.Errorf("Redis denied %s to %s", entry.Object, entry.Username)
		}
		stack.Must(t, err)
	}
	if users := redisAdmin.ClientList(t.Context()).Val(); !strings.Contains(users, "user=edge") {
		t.Errorf("the edge is not among\n%s", users)
	}

	open := func(mongoURL, redisURL string) *cluster.Cluster {
		c, err := cluster.Open(setting.Engines{MongoURL: mongoURL, RedisURL: redisURL, ClickHouseURL: s.ClickHouseURL}, slog.Default())
		stack.Must(t, err)
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	ctx, edge := t.Context(), open(mongoAs("edge"), redisAs("edge"))
	stack.Must(t, edge.CheckVersions(ctx))
	storetest.Await(t, "the edge's user can watch", func() bool { return storetest.Watch(t, edge.Stores.Cache).Outlasts(t, 1) })
	resumeALargeTally(t, open(mongoAs("control"), redisAs("default")).Stores, edge.Stores)
	_, readingUsers := edge.Stores.Users.All(ctx, store.Where{})
	_, creatingLinks := edge.Stores.Links.Create(ctx, []link.Link{{ID: "new"}})
	_, readingLogins := edge.Stores.Sessions.Touch(ctx, "hash", time.Hour)
	untrusting := strings.Split(redisAs("edge"), "?")[0]
	for i, refusal := range []struct {
		err  error
		want string
	}{
		{readingUsers, "not authorized"},
		{creatingLinks, "not authorized"},
		{readingLogins, "NOPERM"},
		{edge.Stores.Sessions.Put(ctx, "hash", account.Session{}, time.Hour), "NOPERM"},
		{open(mongoAs("nobody"), redisAs("edge")).CheckVersions(ctx), "AuthenticationFailed"},
		{open(mongoAs("edge"), redisAs("nobody")).CheckVersions(ctx), "WRONGPASS"},
		{open(strings.Split(mongoAs("edge"), "&")[0], redisAs("edge")).CheckVersions(ctx), "x509"},
		{open(mongoAs("edge"), untrusting).CheckVersions(ctx), "x509"},
	} {
		if text := fmt.Sprint(refusal.err); !strings.Contains(text, refusal.want) || strings.Contains(text, enginePassword) {
			t.Errorf("refusal %d: got %s, want %q", i, text, refusal.want)
		}
	}
}

// useEverything makes the edge touch each collection and each kind of key that it needs.
func useEverything(t *testing.T, s *stack.Stack) {
	owner, visitor := s.SignUp(t, "owner@example.com"), s.Client()
	plain := owner.Shorten(t, `{"url": "https://example.com/a"}`)
	visitor.Get(t, plain.Path()).Expect(t, http.StatusFound)
	owner.AwaitClicks(t, plain, 1)
	owner.Do(t, http.MethodPatch, plain.API(), `{"url": "https://example.com/b"}`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return visitor.Get(t, plain.Path()).Leads("https://example.com/b") })

	guarded := owner.Shorten(t, `{"url": "https://example.com/once", "password": "open sesame", "max_visits": 1}`)
	visitor.Post(t, guarded.Path(), "password=open+sesame").Expect(t, http.StatusSeeOther)
	visitor.Post(t, guarded.Path(), "password=open+sesame").Expect(t, http.StatusGone)

	byAddress, byInvite := newPoll(t, owner, "ip"), newPoll(t, owner, "invite")
	for range 2 {
		visitor.With("Idempotency-Key", "the same vote twice").Post(t, byAddress+"/vote", ballot).Expect(t, http.StatusOK)
	}
	visitor.Post(t, byInvite+"/vote", invitedBallots(t, owner, byInvite)[0]).Expect(t, http.StatusOK)
	visitor.Get(t, byAddress+"/results").Expect(t, http.StatusOK)
	visitor.Get(t, strings.TrimPrefix(byAddress, "/api/v1/polls")).Expect(t, http.StatusOK)

	cloud := createPoll(t, owner, `{"title": "In a word?", "kind": "words"}`)
	visitor.Post(t, cloud+"/vote", `{"words": ["fast"]}`).Expect(t, http.StatusOK)
	quiz := createPoll(t, owner, `{"title": "Which?", "options": ["a", "b"], "correct": [1]}`)
	visitor.Post(t, quiz+"/vote", `{"option_indices": [1], "nickname": "Otter"}`).Expect(t, http.StatusOK)
	owner.Post(t, quiz+"/close", "").Expect(t, http.StatusOK)
	storetest.Await(t, "the edge reads the quiz's players", func() bool { return strings.Contains(visitor.Get(t, quiz+"/results").Body, "Otter") })
}

// askForACertificate has the edge name the right that --tls=auto needs, and ask once it is granted. Control has no such flag, so it orders nothing.
func askForACertificate(t *testing.T, edge *stack.Server, redisAdmin *redis.Client, grant func()) {
	stack.Must(t, edge.Kill())
	edge.Args = append(edge.Args, "--tls", "auto", "--base-url", "https://go.waypost.test", "--http-listen", "127.0.0.1:0")
	stack.Must(t, edge.Start(t.Context()))
	storetest.Await(t, "the edge names the right", func() bool { return strings.Contains(edge.Output(), "find on the collection certificates") })
	notices := redisAdmin.PSubscribe(t.Context(), "{notices}*")
	defer notices.Close()
	grant()
	storetest.Await(t, "the edge asks", func() bool {
		notice, _ := notices.ReceiveTimeout(t.Context(), time.Second) // without one, the wait goes on
		return strings.Contains(fmt.Sprint(notice), store.CertificateTopic+"go.waypost.test")
	})
}

// resumeALargeTally has the edge read an archive in pieces after a wipe, log a vote, and read the tally once that has filled it.
func resumeALargeTally(t *testing.T, control, edge store.Stores) {
	ctx, p := t.Context(), storetest.RankedPoll(t, control)
	tally := storetest.LargeTally(p.ID, poll.MaxCounters-1, store.ArchivedVoters+1)
	stack.Must(t, ballotbox.New(control).Import(ctx, store.TallyCopy{Tally: tally}))
	stack.Must(t, ballotbox.New(edge).Resume(ctx, p.ID))
	outcomes := storetest.Cast(t, edge, p, []store.Vote{{Voter: storetest.Voter(0), Marks: "0"}, {Voter: "new", Marks: "1"}})
	got, err := edge.Tallies.Read(ctx, p.ID, poll.Stamp{})
	if outcomes[store.Refused] != 1 || outcomes[store.Counted] != 1 || err != nil || len(got.Counts) != poll.MaxCounters {
		t.Errorf("the outcomes are %v, and then there are %d counters, %v", outcomes, len(got.Counts), err)
	}
}
