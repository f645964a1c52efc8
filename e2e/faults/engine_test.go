package faults

import (
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"waypost/e2e/stack"
	"waypost/shared/store"
	"waypost/shared/store/mongodb"
)

// catalog reads MongoDB past the wires.
func (t *trial) catalog() store.Catalog {
	client, err := mongodb.Open(t.MongoURL)
	t.must(err)
	t.Cleanup(func() { t.must(client.Close()) })
	return client.Catalog()
}

func (t *trial) redisAt(address string) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: address})
	t.Cleanup(func() { t.must(client.Close()) })
	return client
}

// wipeRedis may lose the votes that control has not yet copied to the catalog, and no others.
func wipeRedis(t *trial) func() {
	riskSidePolls := t.secureSidePolls(true)
	copies, safe, soFar := t.catalog().TallyCopies, 0, t.ledger.votesAccepted()
	stack.Eventually(t, func() error {
		tally, err := copies.Get(t.Context(), t.work.poll)
		if safe = int(tally.Ballots); err == nil && safe < soFar {
			return errors.New("the tally in the catalog is behind")
		}
		return err
	})
	// Half a second's votes, so that there is something to lose.
	stack.Eventually(t, func() error {
		if t.ledger.votesAccepted() < safe+5 {
			return errors.New("no more votes are accepted")
		}
		return nil
	})
	client := t.redisAt(t.engines[redis].Addr)
	t.must(errors.Join(client.FlushAll(t.Context()).Err(), client.ScriptFlush(t.Context()).Err()))
	t.ledger.riskVotes(safe)
	riskSidePolls()
	return func() {}
}

// failOver kills a primary. All must be served again before that server comes back.
func failOver(t *trial) func() {
	primary, err := t.replicas.Primary(t.Context())
	t.must(err)
	t.must(primary.Kill())
	return func() {
		t.awaitHealth()
		t.must(primary.Start(t.Context()))
	}
}

// failOverRedis may lose the votes that had not reached the replica, and no others.
func failOverRedis(t *trial) func() {
	primary, err := t.replicas.Primary(t.Context())
	t.must(err)
	safe, riskSidePolls := t.ledger.votesAccepted(), t.secureSidePolls(false)
	// WAIT is for the writes of its own connection, and with them all earlier ones.
	conn := t.redisAt(primary.Addr).Conn()
	defer conn.Close()
	t.must(conn.Set(t.Context(), "replicated", 1, 0).Err())
	if replicas, err := conn.Wait(t.Context(), 1, hang).Result(); replicas != 1 {
		t.Fatalf("the replica does not follow: %v", err)
	}
	mend := failOver(t)
	t.ledger.riskVotes(safe)
	riskSidePolls()
	return mend
}
