package load

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

// patience is how long any one answer may take.
const patience = 30 * time.Second

// Sweep sends each of the script's paths once, as fast as they are answered. It checks every status and,
// unless location is nil, that the nth answer leads to location(n).
func Sweep(ctx context.Context, base string, script *Script, location func(n int) string) (Burst, error) {
	client := fasthttp.Client{MaxConnsPerHost: Connections, TLSConfig: script.TLS, MaxIdemponentCallAttempts: 1} // a repeat would be a second click
	defer client.CloseIdleConnections()
	took := make(Latencies, len(script.Paths))
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for range Connections {
		workers.Go(func() error {
			var request fasthttp.Request
			var response fasthttp.Response
			for n := int(next.Add(1) - 1); n < len(took) && ctx.Err() == nil; n = int(next.Add(1) - 1) {
				script.fill(&request, base, n)
				sent := time.Now()
				if err := client.DoTimeout(&request, &response, patience); err != nil {
					return fmt.Errorf("%s: %w", script.Paths[n], err)
				}
				took[n] = time.Since(sent)
				got := string(response.Header.Peek(fasthttp.HeaderLocation))
				if response.StatusCode() != script.Status || (location != nil && got != location(n)) {
					return fmt.Errorf("%s: wrong answer: %d, Location %q", script.Paths[n], response.StatusCode(), got)
				}
			}
			return ctx.Err()
		})
	}
	err := workers.Wait()
	return Burst{Answered: int64(len(took)), Elapsed: time.Since(began), P50: took.Quantile(0.5), P99: took.Quantile(0.99)}, err
}

func (s *Script) fill(request *fasthttp.Request, base string, n int) {
	request.Reset()
	request.SetRequestURI(base + s.Paths[n])
	request.Header.SetMethod(s.Method)
	for name, values := range s.Visitors[n%len(s.Visitors)] {
		request.Header.Set(name, values[0])
	}
	if s.Close {
		request.SetConnectionClose()
	}
	if s.Body != "" {
		request.Header.SetContentType("application/json")
		request.SetBodyString(s.Body)
	}
}
