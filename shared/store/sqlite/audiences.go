package sqlite

import (
	"context"
	"maps"
	"sync"
	"time"

	"waypost/shared/store"
)

// audiences implements store.Audiences in memory.
type audiences struct {
	mu sync.Mutex
	// rooms has each room's reports by edge.
	rooms   map[string]map[string]audienceReport
	sweptAt time.Time
}

type audienceReport struct {
	followers int
	at        time.Time
}

func (r audienceReport) expired() bool { return time.Since(r.at) >= store.AudienceLife }

func newAudiences() *audiences { return &audiences{rooms: map[string]map[string]audienceReport{}} }

func (a *audiences) Report(_ context.Context, roomID, edge string, followers int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.sweptAt) > store.AudienceLife {
		a.sweptAt = time.Now()
		maps.DeleteFunc(a.rooms, func(_ string, reports map[string]audienceReport) bool {
			maps.DeleteFunc(reports, func(_ string, r audienceReport) bool { return r.expired() })
			return len(reports) == 0
		})
	}
	if a.rooms[roomID] == nil {
		a.rooms[roomID] = map[string]audienceReport{}
	}
	a.rooms[roomID][edge] = audienceReport{followers, time.Now()}
	return nil
}

func (a *audiences) Count(_ context.Context, roomID string) (sum int, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range a.rooms[roomID] {
		if !r.expired() {
			sum += r.followers
		}
	}
	return sum, nil
}
