package lookup

import (
	"testing"
	"time"
)

func TestOnlyAValueThatWasRightLatelyIsServedAfterAShortWait(t *testing.T) {
	const now = time.Hour
	var n notices
	n.subscription.Store(2)
	n.lastAlive.Store(int64(now - time.Second))
	for name, c := range map[string]struct {
		age          time.Duration
		subscription uint32
		want         time.Duration
	}{
		"covered until a moment ago":         {time.Minute, 2, shortWait},
		"read a moment ago":                  {time.Second, 0, shortWait},
		"covered by an earlier subscription": {time.Minute, 1, longWait},
		"read long ago while changing":       {time.Minute, 0, longWait},
	} {
		if got := n.waitFor(&Entry{freshness: freshness{readAt: now - c.age, subscription: c.subscription}}, now); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
