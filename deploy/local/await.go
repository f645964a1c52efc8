package local

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const readyTimeout = 3 * time.Minute

var errEnded = errors.New("it ended before it was ready")

// Await repeats check until it passes. It gives up when the process ends, and after some minutes.
func (p *Process) Await(ctx context.Context, check func(context.Context) error) error {
	err := await(ctx, p.exited, check)
	if errors.Is(err, errEnded) {
		return errors.Join(err, p.err)
	}
	return err
}

func await(ctx context.Context, ended <-chan struct{}, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ended:
			return errEnded
		case <-ctx.Done():
			return fmt.Errorf("%w; the last check said: %w", ctx.Err(), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Answers reports whether a GET of url is answered with 200.
func Answers(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return nil
}
