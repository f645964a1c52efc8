package webhooks

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"waypost/shared/click"
	"waypost/shared/store"
)

func TestEachArrivalIsTakenOnceInWhateverOrderTheyAppear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := func(label string, most time.Duration) time.Duration {
			return time.Duration(rapid.IntRange(0, int(most.Seconds())).Draw(t, label)) * time.Second
		}
		start := time.Unix(1_800_000_000, 0)
		var arrivals []click.Arrival
		appears := map[int64]time.Time{}
		for i := range rapid.IntRange(1, 30).Draw(t, "arrivals") {
			began := start.Add(seconds("began", 10*time.Minute) + time.Duration(i))
			arrivals = append(arrivals, click.Arrival{Number: began.UnixNano(), Clicks: rapid.Int64Range(1, maxTakingClicks).Draw(t, "clicks")})
			appears[began.UnixNano()] = began.Add(seconds("delay", settleTime-time.Second))
		}
		slices.SortFunc(arrivals, func(a, b click.Arrival) int { return cmp.Compare(a.Number, b.Number) })

		position, times := startOf(click.Feed{Since: start}, 0), map[int64]int{}
		for now := start; now.Before(start.Add(time.Hour)); now = now.Add(time.Second + seconds("pause", time.Minute)) {
			visible := slices.DeleteFunc(slices.Clone(arrivals), func(a click.Arrival) bool { return a.Number <= position.After || appears[a.Number].After(now) })
			position = advance(position, visible, now)
			for _, number := range position.Taking {
				times[number]++
			}
			position.Taking = nil
		}
		for _, arrival := range arrivals {
			if times[arrival.Number] != 1 {
				t.Fatalf("arrival %d was taken %d times", arrival.Number, times[arrival.Number])
			}
		}
		if len(position.Taken) > 0 {
			t.Fatalf("long afterwards, the position still lists %v", position.Taken)
		}
	})
}

func TestAPositionStaysSmallWhileItCatchesUp(t *testing.T) {
	backlog := make([]click.Arrival, 3*maxTaken)
	for i := range backlog {
		backlog[i] = click.Arrival{Number: int64(i + 1), Clicks: 1}
	}
	var position store.ClickPosition
	now := time.Now()
	for taken := 0; taken < len(backlog); position.Taking = nil {
		position = advance(position, backlog[position.After:], now)
		if len(position.Taking) != maxTaking || position.Taking[0] != int64(taken+1) || len(position.Taken) > maxTaken {
			t.Fatalf("after %d, it takes %d and lists %d", taken, len(position.Taking), len(position.Taken))
		}
		taken += maxTaking
	}
}
