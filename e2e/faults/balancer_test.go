package faults

import (
	"context"
	"errors"
	"sync"
	"time"

	"waypost/deploy/local"
	"waypost/e2e/stack"
)

// balancer spreads requests over the edges that were ready when last asked. It repeats no request, so it hides no failure.
type balancer struct {
	edges []*stack.Server

	mu      sync.Mutex
	unready map[*stack.Server]bool
	turns   map[kinds]int
}

func newBalancer(edges []*stack.Server) *balancer {
	return &balancer{edges: edges, unready: map[*stack.Server]bool{}, turns: map[kinds]int{}}
}

// probe asks a server's /readyz. Only a server that the test itself has taken down may say no.
func (b *balancer) probe(ctx context.Context, s *stack.Server, l *ledger) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := local.Answers(ctx, s.OpsURL+"/readyz")
	b.mu.Lock()
	b.unready[s] = err != nil
	b.mu.Unlock()
	if err != nil && !errors.Is(err, ctx.Err()) && !l.isExcused(s) {
		l.breach("%s left service: %v", s.Name, err)
	}
}

// pick returns the edge whose turn it is for a kind of request, and any edge if none is ready.
func (b *balancer) pick(k kinds) (next *stack.Server) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for range b.edges {
		b.turns[k]++
		if next = b.edges[b.turns[k]%len(b.edges)]; !b.unready[next] {
			break
		}
	}
	return next
}
