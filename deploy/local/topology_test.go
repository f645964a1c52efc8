package local_test

import (
	"context"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
)

func TestAnotherMemberTakesOverFromAKilledPrimary(t *testing.T) {
	topologies := map[string]func(context.Context, local.Options) (*local.Topology, error){
		"mongodb replica set": local.StartMongoReplicaSet,
		"redis sentinel":      local.StartRedisSentinel,
	}
	for name, start := range topologies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			topology := enginetest.Start(t, start)
			first, err := topology.Primary(t.Context())
			enginetest.Check(t, err)
			enginetest.Check(t, first.Kill())
			if second, err := topology.Primary(t.Context()); err != nil || second == first {
				t.Errorf("no other member took over: %v", err)
			}
		})
	}
}
