package proxy

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// probe returns an error if control has stopped answering. Concurrent callers share one ping.
func (p *Proxy) probe(ctx context.Context) error {
	if _, err, _ := p.probes.Do("", func() (any, error) { return nil, p.ping(ctx) }); err != nil {
		return fmt.Errorf("control does not answer: %w", err)
	}
	return nil
}

// ping sends "OPTIONS *", which net/http answers by itself and control does not log.
func (p *Proxy) ping(ctx context.Context) error {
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
