package scenario

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"path/filepath"
	"strings"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
	"waypost/deploy/local"
)

// handshakesPerSecond sizes a round of new connections, so that it takes about --duration.
const handshakesPerSecond = 1500

func (s *session) https(ctx context.Context) error {
	pemFile, err := filepath.Abs(filepath.Join(s.dir, "https.pem"))
	if err != nil {
		return err
	}
	own, err := local.WriteCertificate(pemFile)
	if err != nil {
		return err
	}
	// X25519 alone, since an nginx may lack the hybrid key exchange that Go prefers.
	client := &tls.Config{RootCAs: x509.NewCertPool(), CurvePreferences: []tls.CurveID{tls.X25519}}
	client.RootCAs.AddCert(own)

	// The clicks are read before and after, while the edge speaks plain HTTP.
	return s.counting(ctx, func(sent *count) (err error) {
		edgeURL := strings.Replace(s.local.Edge.URL, "http:", "https:", 1)
		if err := s.restart(ctx, "--tls-cert", pemFile, "--tls-key", pemFile, "--base-url", edgeURL); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.restart(ctx)) }()
		nginx, err := rig.StartNginx(ctx, s.dir, s.cores, s.links, s.Links, pemFile)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, nginx.Kill()) }()
		return s.raceOverTLS(ctx, edgeURL, nginx, client, sent)
	})
}

func (s *session) raceOverTLS(ctx context.Context, edgeURL string, server *rig.Baseline, client *tls.Config, sent *count) error {
	everyLink := s.script(s.links.Paths(load.Range(0, s.Links)), 302)
	everyLink.TLS = client
	warming, err := load.Sweep(ctx, edgeURL, everyLink, s.links.URL)
	if sent.add(warming); err != nil {
		return err
	}
	// wrk would resume its sessions, and most visitors have none.
	fresh := s.script(s.links.Paths(load.Zipf(s.Links, handshakesPerSecond*int(s.Duration.Seconds()))), 302)
	fresh.TLS, fresh.Close = client, true

	for _, kind := range []struct {
		name  string
		drive func(base string) func(context.Context) (load.Burst, error)
	}{
		{"kept", func(base string) func(context.Context) (load.Burst, error) { return s.wrk(base, &s.visits) }},
		{"new", func(base string) func(context.Context) (load.Burst, error) {
			return func(ctx context.Context) (load.Burst, error) { return load.Sweep(ctx, base, fresh, nil) }
		}},
	} {
		edge, nginx := s.waypost("Waypost, "+kind.name+" connections", nil), s.baseline("nginx, "+kind.name+" connections", server)
		edge.drive, nginx.drive = kind.drive(edgeURL), kind.drive(server.TLSURL)
		if err := errors.Join(s.local.AwaitShipped(ctx), race(ctx, s.Rounds, nginx, edge), s.profiled(ctx, "https-"+kind.name, edge)); err != nil {
			return err
		}
		sent.least, sent.most = sent.least+edge.sent.least, sent.most+edge.sent.most
		s.show(nginx, edge)
		s.report.Add(edge.name+", per CPU-second, against nginx", edge.perCPUSecond()/nginx.perCPUSecond(), "×", report.AtLeast(1))
	}
	s.report.Note("Both have one P-256 certificate, TLS 1.3, X25519 and AES-128-GCM. Each new connection makes a full handshake.")
	return nil
}
