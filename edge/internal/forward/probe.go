package forward

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	probeEvery   = time.Second
	probeTimeout = 2 * time.Second
)

// watch gives up on a slow exchange once control stops answering at all. A fixed timeout
// could not do this: an import rightly takes minutes, and a frozen control must get a quick 503.
func (p *Proxy) watch(exchange context.Context, giveUp context.CancelCauseFunc) {
	for {
		if _, err, _ := p.probes.Do("", func() (any, error) { return nil, p.probe() }); err != nil {
			giveUp(fmt.Errorf("control does not answer: %w", err))
			return
		}
		select {
		case <-exchange.Done():
			return
		case <-time.After(probeEvery):
		}
	}
}

// probe sends "OPTIONS *", which net/http answers by itself and control does not log.
func (p *Proxy) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	request := &http.Request{Method: http.MethodOptions, URL: &url.URL{Scheme: p.control.Scheme, Host: p.control.Host, Opaque: "*"}, Header: http.Header{}}
	response, err := p.transport.RoundTrip(request.WithContext(ctx))
	if err == nil {
		return response.Body.Close()
	}
	if ctx.Err() == nil {
		return nil // refused at once: control is draining, and its open requests will finish or fail by themselves
	}
	return err
}
