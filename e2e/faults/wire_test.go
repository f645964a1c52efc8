package faults

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"waypost/deploy/local"
	"waypost/e2e/stack"
)

// lag is what a slow network adds to every answer. A request that waits for even one such answer is told apart by it.
const lag = 600 * time.Millisecond

// wire is the network between one server and one thing that it calls.
type wire struct {
	*toxiproxy.Proxy
	from *stack.Server
	to   part
}

// layWires starts each server again, with a proxy of its own in front of everything that it calls.
func (r *rig) layWires(t *testing.T) {
	proxies := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	lay := func(s *stack.Server, to part, flag, address string) {
		target, err := url.Parse(address)
		stack.Must(t, err)
		port, err := local.FreePort()
		stack.Must(t, err)
		w := &wire{Proxy: toxiproxy.NewProxy(proxies, s.Name+flag, fmt.Sprint("127.0.0.1:", port), target.Host), from: s, to: to}
		stack.Must(t, w.Start())
		t.Cleanup(w.Stop)
		target.Host = w.Listen
		r.wires, s.Args = append(r.wires, w), append(s.Args, flag, target.String())
	}
	for _, s := range append([]*stack.Server{r.Control}, r.Edges...) {
		lay(s, mongo, "--mongo-url", r.MongoURL)
		lay(s, redis, "--redis-url", r.RedisURL)
		lay(s, clickHouse, "--clickhouse-url", r.ClickHouseURL)
		if s != r.Control {
			lay(s, control, "--control-url", r.Control.URL)
		}
		stack.Must(t, s.Kill())
		stack.Must(t, s.Start(t.Context()))
	}
}

// route selects wires. Without a source it means those of every server.
type route struct{ source, targets part }

func to(targets part) route           { return route{targets: targets} }
func from(source, targets part) route { return route{source, targets} }

func (t *trial) wiresOf(r route) (wires []*wire) {
	for _, w := range t.wires {
		if w.to&r.targets != 0 && (r.source == 0 || w.from == t.server(r.source)) {
			wires = append(wires, w)
		}
	}
	return wires
}

// poison adds toxics, given in toxiproxy's JSON, to the wires of a route.
func (t *trial) poison(r route, toxics ...string) (mend func()) {
	for _, w := range t.wiresOf(r) {
		for _, toxic := range toxics {
			_, err := w.Toxics.AddToxicJson(strings.NewReader(toxic))
			t.must(err)
		}
	}
	return func() {
		var resets sync.WaitGroup // each waits for the bytes that it holds back
		for _, w := range t.wiresOf(r) {
			resets.Go(func() { w.Toxics.ResetToxics(t.Context()) })
		}
		resets.Wait()
	}
}

func delay(stream string) string {
	return fmt.Sprintf(`{"type": "latency", "stream": %q, "attributes": {"latency": %d}}`, stream, lag.Milliseconds())
}

func slow(r route) injection {
	return func(t *trial) func() { return t.poison(r, delay("downstream")) }
}

// cut swallows every byte and closes nothing, as a pulled cable does.
func cut(r route) injection {
	return func(t *trial) func() {
		return t.poison(r, `{"type": "timeout", "stream": "upstream"}`, `{"type": "timeout", "stream": "downstream"}`)
	}
}
