package load

import (
	"math"
	"slices"
	"time"
)

// Latencies is how long each of many requests took.
type Latencies []time.Duration

// Quantile returns the least time within which the share q of them were answered, 0 if there are none. It sorts them.
func (l Latencies) Quantile(q float64) time.Duration {
	if len(l) == 0 {
		return 0
	}
	slices.Sort(l)
	return l[max(int(math.Ceil(q*float64(len(l))))-1, 0)]
}
