package https

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

func TestEdgesShareOneCertificateForEachOfTheirHostsAndNoOther(t *testing.T) {
	eachSetup(t, func(t *testing.T, setup stack.Setup) {
		a := startAuthority(t, ninetyDays)
		s := startAuto(t, stack.Options{Setup: setup, Edges: 2}, a)
		for _, edge := range s.Edges {
			s.awaitCertificate(t, edge, baseHost)
		}
		admin := s.Admin(t)
		s.addDomain(t, admin, customHost)
		link := admin.Shorten(t, fmt.Sprintf(`{"url": %q, "domain": %q}`, destination, customHost))
		s.awaitRefusal(t, "stranger.waypost.test")
		s.at("http://stranger.waypost.test").Get(t, "/.well-known/acme-challenge/token").Expect(t, http.StatusNotFound)
		s.at("http://"+baseHost).Get(t, "/.well-known/acme-challenge/%3Cscript%3E").Expect(t, http.StatusNotFound)
		a.expectOrders(t, 1)

		// A domain's first visitors wait for its certificate, and none is turned away.
		var crowd errgroup.Group
		serials := make([]string, 10)
		for i := range serials {
			crowd.Go(func() (err error) { serials[i], err = s.handshake(s.Edges[i%len(s.Edges)], customHost); return err })
		}
		stack.Must(t, crowd.Wait())
		if len(slices.Compact(serials)) != 1 {
			t.Errorf("the edges serve different certificates: %v", serials)
		}
		stack.Must(t, s.at("https://"+customHost).Get(t, link.Path()).Leads(destination))
		if left := metric(t, s.Edges[0], "waypost_certificate_expiry_seconds"); left < (ninetyDays-time.Hour).Seconds() || left > ninetyDays.Seconds() {
			t.Errorf("the first certificate expires in %v seconds", left)
		}

		admin.Do(t, http.MethodDelete, "/api/v1/domains/"+customHost, "").Expect(t, http.StatusNoContent)
		s.awaitRefusal(t, customHost)
		s.addDomain(t, admin, customHost)
		s.awaitCertificate(t, s.Edges[0], customHost)
		a.expectOrders(t, 2)

		s.addDomain(t, admin, unpointedHost)
		s.awaitRefusal(t, unpointedHost)
		awaitText(t, "could not validate "+unpointedHost+", whose DNS must point here", func() string {
			return s.Client().With("Cookie", "waypost_session="+admin.Token).Get(t, "/app/admin/domains").Body
		})
		if missing := metric(t, s.Edges[0], "waypost_certificates_missing"); missing != 1 {
			t.Errorf("%v certificates are missing, want 1", missing)
		}
	})
}

func TestOrdersOutlastAnAuthorityThatRefusesAndHangs(t *testing.T) {
	eachSetup(t, func(t *testing.T, setup stack.Setup) {
		a := startAuthority(t, ninetyDays)
		s := startAuto(t, stack.Options{Setup: setup}, a)
		s.awaitCertificate(t, s.Edges[0], baseHost)
		admin := s.Admin(t)
		link := admin.Shorten(t, fmt.Sprintf(`{"url": %q}`, destination))
		statusWhileRedirecting := func() string {
			stack.Must(t, s.Client().Get(t, link.Path()).Leads(destination))
			time.Sleep(200 * time.Millisecond) // spares the processor while an order times out
			return admin.Get(t, "/api/v1/admin/certificates").Body
		}

		a.condition.Store(refusing)
		s.addDomain(t, admin, customHost)
		s.awaitRefusal(t, customHost)
		awaitText(t, "the certificate authority refused: 503 : down for maintenance", statusWhileRedirecting)
		a.condition.Store(hanging)
		awaitText(t, "the certificate authority did not answer in time", statusWhileRedirecting)
		a.condition.Store(working)
		s.awaitCertificate(t, s.Edges[0], customHost)
		if status := statusWhileRedirecting(); strings.Contains(status, "last_error") {
			t.Errorf("the error outlasts its cause: %s", status)
		}
		a.expectOrders(t, 2)
	})
}

func TestACertificateIsRenewedUnasked(t *testing.T) {
	eachSetup(t, func(t *testing.T, setup stack.Setup) {
		s := startAuto(t, stack.Options{Setup: setup}, startAuthority(t, 10*time.Second))
		first := s.awaitCertificate(t, s.Edges[0], baseHost)
		stack.Eventually(t, func() error {
			time.Sleep(200 * time.Millisecond) // spares the processor until the renewal is due
			serial, err := s.handshake(s.Edges[0], baseHost)
			if serial == first {
				return fmt.Errorf("%s still serves", first)
			}
			return err
		})
	})
}

func TestAStoredCertificateServesWithoutEnginesControlOrAuthority(t *testing.T) {
	t.Parallel()
	a, mongo, redis := startAuthority(t, ninetyDays), enginetest.Start(t, local.StartMongo), enginetest.Start(t, local.StartRedis)
	s := startAuto(t, stack.Options{Setup: stack.Cluster, MongoURL: mongo.URL, RedisURL: redis.URL}, a)
	edge := s.Edges[0]
	s.awaitCertificate(t, edge, baseHost)
	admin, visitor := s.Admin(t), s.at("https://"+customHost)
	s.addDomain(t, admin, customHost)
	link := admin.Shorten(t, fmt.Sprintf(`{"url": %q, "domain": %q}`, destination, customHost))
	stack.Must(t, visitor.Get(t, link.Path()).Leads(destination))

	a.condition.Store(refusing)
	for _, kill := range []func() error{s.Control.Kill, mongo.Kill, redis.Kill} {
		stack.Must(t, kill())
	}
	stack.Must(t, visitor.Get(t, link.Path()).Leads(destination))
	stack.Must(t, edge.Kill())
	stack.Must(t, edge.Start(t.Context()))
	s.Client().Get(t, "/health").Expect(t, http.StatusOK)
	visitor.Get(t, link.Path()).Expect(t, http.StatusServiceUnavailable)
	expectNoPrivateKey(t, filepath.Join(edge.DataDir, "certificates.json"))
}

func TestABackupKeepsCertificatesWhichAnotherSecretOrdersAgain(t *testing.T) {
	t.Parallel()
	a := startAuthority(t, ninetyDays)
	from := startAuto(t, stack.Options{Setup: stack.Cluster}, a)
	first, archive := from.awaitCertificate(t, from.Edges[0], baseHost), filepath.Join(t.TempDir(), "backup.gz")
	dir := t.TempDir()
	for _, args := range [][]string{append([]string{"backup", archive}, from.StorageFlags()...), {"restore", archive, "--data-dir", filepath.Join(dir, "waypost")}} {
		if r := stack.Run(t, nil, "waypost", args...); r.ExitCode != 0 {
			t.Fatalf("%s: %+v", args[0], r)
		}
	}
	stack.Must(t, from.Kill())
	expectNoPrivateKey(t, archive)

	to := startAuto(t, stack.Options{Dir: dir, Flags: []string{"--secret", stack.Secret}}, a)
	server := to.Edges[0]
	if restored := to.awaitCertificate(t, server, baseHost); restored != first {
		t.Errorf("certificate %s was backed up, and %s serves", first, restored)
	}
	stack.Must(t, server.Stop())
	a.expectOrders(t, 1)

	server.Args = append(server.Args, "--secret", "another "+stack.Secret)
	stack.Must(t, server.Start(t.Context()))
	to.awaitCertificate(t, server, baseHost)
	a.expectOrders(t, 2)
}

func expectNoPrivateKey(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	stack.Must(t, err)
	if unpacked, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		text, err = io.ReadAll(unpacked)
		stack.Must(t, err)
	}
	const pemInBase64 = "LS0tLS1CRUdJTi"
	if !bytes.Contains(text, []byte("BEGIN CERTIFICATE")) || bytes.Contains(text, []byte("PRIVATE KEY")) || bytes.Contains(text, []byte(pemInBase64)) {
		t.Errorf("%s should hold certificates and no readable key:\n%s", path, text)
	}
}
