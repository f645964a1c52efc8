package voting

import (
	"net/netip"
	"testing"
	"time"

	"waypost/shared/fault"
)

func TestAHallMayVoteAtOnceAndAFloodMayNot(t *testing.T) {
	l, err := newLimiter()
	if err != nil {
		t.Fatal(err)
	}
	now, hall := time.Now(), netip.MustParseAddr("2001:db8::1")
	for i := range votesAtOnce {
		if err := l.take(hall, now); err != nil {
			t.Fatalf("vote %d: %v", i, err)
		}
	}
	if err := l.take(hall.Next(), now); !fault.Is(err, fault.RateLimited) {
		t.Errorf("one more vote from the same network: got %v", err)
	}
	if err := l.take(netip.MustParseAddr("192.0.2.1"), now); err != nil {
		t.Errorf("a vote from elsewhere: %v", err)
	}
	if err := l.take(hall, now.Add(time.Second)); err != nil {
		t.Errorf("a vote a second later: %v", err)
	}
}
