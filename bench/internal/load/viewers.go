package load

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Viewers is many open streams of one poll's results.
type Viewers struct {
	count int
	// seen gets an event each time a viewer is shown more voters than before.
	seen    chan sighting
	failed  chan error
	hangUp  context.CancelFunc
	streams sync.WaitGroup
}

type sighting struct {
	voters int64
	at     time.Time
}

// Watch opens count streams of a poll without votes, and returns when each has shown its first state.
func Watch(ctx context.Context, url string, count int) (*Viewers, error) {
	v := &Viewers{count: count, seen: make(chan sighting, count), failed: make(chan error, 1)}
	ctx, v.hangUp = context.WithCancel(ctx)
	transport := &http.Transport{DisableCompression: true}
	connecting := make(chan struct{}, Connections) // or they would overflow the server's backlog
	for range count {
		v.streams.Go(func() {
			err := v.follow(ctx, transport, url, connecting)
			select {
			case v.failed <- fmt.Errorf("a live viewer: %w", err):
			default:
			}
		})
	}
	if _, err := v.Await(0, time.Now()); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// follow reads a stream until it fails or ends.
func (v *Viewers) follow(ctx context.Context, transport *http.Transport, url string, connecting chan struct{}) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return err
	}
	connecting <- struct{}{}
	response, err := transport.RoundTrip(request)
	<-connecting
	if err != nil {
		return err
	}
	defer response.Body.Close()
	shown := int64(-1)
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		var results struct{ Voters int64 }
		if err := json.Unmarshal(data, &results); err != nil {
			return err
		}
		if results.Voters < shown {
			return fmt.Errorf("%d voters were shown after %d", results.Voters, shown)
		}
		if results.Voters > shown {
			shown = results.Voters
			select {
			case v.seen <- sighting{shown, time.Now()}:
			case <-ctx.Done():
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return fmt.Errorf("the stream ended, with status %d", response.StatusCode)
}

// Await waits until every viewer has been shown the number of voters, and returns each viewer's delay, measured from since.
func (v *Viewers) Await(voters int64, since time.Time) (Latencies, error) {
	took := make(Latencies, 0, v.count)
	for len(took) < v.count {
		select {
		case s := <-v.seen:
			if s.voters != voters {
				return nil, fmt.Errorf("a live viewer was shown %d voters, not %d", s.voters, voters)
			}
			took = append(took, s.at.Sub(since))
		case err := <-v.failed:
			return nil, err
		case <-time.After(patience):
			return nil, fmt.Errorf("%d of %d live viewers were not shown %d voters", v.count-len(took), v.count, voters)
		}
	}
	return took, nil
}

// Close ends the streams.
func (v *Viewers) Close() {
	v.hangUp()
	v.streams.Wait()
}

// Follow lets the viewers read on until ctx ends, and returns an error if one of them fails first.
func (v *Viewers) Follow(ctx context.Context) error {
	for {
		select {
		case <-v.seen:
		case err := <-v.failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
