// Package certificates finds the certificate for a TLS handshake, among the operator's files and those that control has ordered.
package certificates

import (
	"context"
	"crypto/tls"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Source is all the certificates of an edge. Either part may be nil.
type Source struct {
	Files   *Files
	Ordered *Ordered
}

// Config returns the settings of a TLS server, or nil if TLS is off.
func (s Source) Config() *tls.Config {
	if s.Files == nil && s.Ordered == nil {
		return nil
	}
	return &tls.Config{GetCertificate: s.find, MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}}
}

func (s Source) find(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if s.Ordered == nil {
		return s.Files.current.Load(), nil
	}
	host := s.Ordered.hostOf(hello.ServerName)
	switch {
	case s.Files.covers(host):
		return s.Files.current.Load(), nil
	case !s.Ordered.serves(host):
		return nil, fmt.Errorf("%.80q is neither the base URL's host nor a custom domain", host)
	}
	return s.Ordered.await(host)
}

// Run keeps the certificates fresh until ctx ends.
func (s Source) Run(ctx context.Context) {
	var parts sync.WaitGroup
	if s.Files != nil {
		parts.Go(func() { s.Files.run(ctx) })
	}
	if s.Ordered != nil {
		parts.Go(func() { s.Ordered.run(ctx, s.Files) })
	}
	parts.Wait()
}

// Register adds the metrics, which an edge without TLS has too.
func (s Source) Register(registry prometheus.Registerer) {
	with := promauto.With(registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_certificate_expiry_seconds", Help: "Time until the first certificate that this edge serves expires; +Inf without any.",
	}, func() float64 { left, _ := s.survey(); return left })
	with.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_certificates_missing", Help: "Hosts whose certificate was asked for, and which this edge cannot serve.",
	}, func() float64 { _, missing := s.survey(); return missing })
}

func (s Source) survey() (secondsLeft, missing float64) {
	secondsLeft = math.Inf(1)
	if s.Files != nil {
		secondsLeft = time.Until(s.Files.current.Load().Leaf.NotAfter).Seconds()
	}
	if s.Ordered == nil {
		return secondsLeft, 0
	}
	for host, e := range s.Ordered.current.Load().hosts {
		switch {
		case s.Files.covers(host) || !s.Ordered.serves(host):
		case e.pair == nil:
			missing++
		default:
			secondsLeft = min(secondsLeft, time.Until(e.pair.Leaf.NotAfter).Seconds())
		}
	}
	return secondsLeft, missing
}
