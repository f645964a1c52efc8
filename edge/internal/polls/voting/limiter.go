package voting

import (
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"waypost/shared/fault"
)

// One address may be a hall of 2,000 people, who vote at once and then change their votes.
const (
	votesAtOnce    = 5000
	votesPerSecond = 100
	knownAddresses = 1 << 16
)

// limiter limits the votes of each address at this edge. Asking the live store would cost more than the vote.
type limiter struct {
	buckets *lru.Cache[netip.Addr, *rate.Limiter]
}

func newLimiter() (*limiter, error) {
	buckets, err := lru.New[netip.Addr, *rate.Limiter](knownAddresses)
	return &limiter{buckets}, err
}

func (l *limiter) take(addr netip.Addr, now time.Time) error {
	if addr.Is6() { // one subscriber holds a whole /64
		addr = netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	bucket, known := l.buckets.Get(addr)
	if !known {
		bucket = rate.NewLimiter(votesPerSecond, votesAtOnce)
		l.buckets.Add(addr, bucket)
	}
	if !bucket.AllowN(now, 1) {
		return fault.Limited(time.Second)
	}
	return nil
}
