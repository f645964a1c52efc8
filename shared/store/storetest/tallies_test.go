package storetest

import (
	"crypto/rand"
	"fmt"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/redis"
)

// BenchmarkCast compares 64 votes on one poll with 64 votes on 64 of 1,000 polls, cast together or a poll at a time.
func BenchmarkCast(b *testing.B) {
	client, err := redis.Open(enginetest.RedisURL(b))
	enginetest.Check(b, err)
	defer client.Close()
	for name, tallies := range map[string]store.Tallies{"sqlite": Standalone(b).Tallies, "redis": client.Live().Tallies} {
		gates := make([]poll.Gate, 1000)
		for i := range gates {
			gates[i] = newTallyOf(tallies).gate
			enginetest.Check(b, tallies.Resume(b.Context(), gates[i], poll.Tally{}))
		}
		for _, shape := range []struct{ polls, votes int }{{1, 64}, {64, 1}, {1, 1}} {
			b.Run(fmt.Sprintf("%s/%d polls with %d votes", name, shape.polls, shape.votes), func(b *testing.B) {
				for next := 0; b.Loop(); {
					batches := make([]store.Batch, shape.polls)
					for i := range batches {
						if batches[i].Gate = gates[0]; shape.votes == 1 {
							batches[i].Gate, next = gates[next%len(gates)], next+1
						}
						for range shape.votes {
							batches[i].Votes = append(batches[i].Votes, &store.Vote{Marks: "1", Voter: rand.Text()[:20], Unseen: true})
						}
					}
					tallies.Cast(b.Context(), batches)
					enginetest.Check(b, batches[0].Err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*shape.polls*shape.votes), "ns/vote")
			})
		}
	}
}
