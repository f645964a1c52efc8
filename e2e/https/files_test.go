package https

import (
	"bufio"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

func ownCertificate(t *testing.T, hosts ...string) (own *x509.Certificate, path string, flags []string) {
	path = filepath.Join(t.TempDir(), "own.pem")
	own, err := local.WriteCertificate(path, hosts...)
	stack.Must(t, err)
	return own, path, []string{"--tls-cert", path, "--tls-key", path}
}

func startWithFile(t *testing.T, setup stack.Setup) (s *site, path string) {
	own, path, flags := ownCertificate(t, baseHost, customHost)
	return start(t, stack.Options{Setup: setup, EdgeFlags: flags}, own, enginetest.FreeAddr(t)), path
}

func TestEverythingWorksOverTLSAndOnlyLinksOverPlainHTTP(t *testing.T) {
	eachSetup(t, func(t *testing.T, setup stack.Setup) {
		s, _ := startWithFile(t, setup)
		admin := s.Admin(t)
		s.addDomain(t, admin, customHost)
		link := admin.Shorten(t, fmt.Sprintf(`{"url": %q}`, destination))
		guarded := admin.Shorten(t, fmt.Sprintf(`{"url": %q, "password": "open sesame", "domain": %q}`, destination, customHost))
		poll := stack.Decode[struct {
			ID string `json:"poll_id"`
		}](t, admin.Post(t, "/api/v1/polls", `{"title": "Lunch?", "options": ["Soup", "Pie"]}`).Expect(t, http.StatusCreated)).ID

		stack.Must(t, s.Client().Get(t, link.Path()).Leads(destination))
		stack.Must(t, s.at("http://"+baseHost).Get(t, link.Path()).Leads(destination))
		s.at("http://"+baseHost).Get(t, "/nothing").Expect(t, http.StatusNotFound)
		for _, c := range []struct{ method, host, target, wantHost string }{
			{"GET", baseHost, "/", baseHost},
			{"GET", baseHost, "/app/links?q=a%20b%2Fc", baseHost},
			{"GET", "stranger.waypost.test", "/app", baseHost},
			{"GET", baseHost, link.Path() + "+", baseHost},
			{"GET", baseHost, "/" + poll, baseHost},
			{"GET", baseHost, "/" + poll + "/results", baseHost},
			{"POST", baseHost, "/api/v1/polls/" + poll + "/vote", baseHost},
			{"DELETE", baseHost, link.Path(), baseHost},
			{"GET", customHost, guarded.Path(), customHost},
			{"POST", customHost, guarded.Path(), customHost},
		} {
			body := map[string]string{"POST": "password=open+sesame"}[c.method]
			r := s.at("http://"+c.host).Do(t, c.method, c.target, body).Expect(t, http.StatusPermanentRedirect)
			if r.Header.Get("Location") != "https://"+c.wantHost+c.target || r.Header.Get("Set-Cookie") != "" || r.Body != "" {
				t.Errorf("%v: got %v and %q", c, r.Header, r.Body)
			}
		}
		admin.AwaitClicks(t, link, 2)
		s.at("https://"+customHost).Post(t, guarded.Path(), "password=open+sesame").Expect(t, http.StatusSeeOther)
		awaitText(t, "speaks HTTPS", func() string { return s.Edges[0].Client().Get(t, "/").Body })

		login := s.Client().Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email": "admin@example.com", "password": %q}`, stack.Password))
		for _, r := range []stack.Response{login, s.Client().With("Accept", "text/html").Get(t, "/"+poll)} {
			if cookie := r.Expect(t, http.StatusOK).Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
				t.Errorf("the cookie is %q", cookie)
			}
		}
		rows := "url\n"
		for i := range 100 { // more than the edge buffers
			rows += fmt.Sprintf("https://example.com/%02000d\n", i)
		}
		admin.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", rows).Expect(t, http.StatusOK)
		if exported := admin.Get(t, "/api/v1/exports/links").Body; len(exported) < len(rows) {
			t.Errorf("%d bytes were imported, and %d exported", len(rows), len(exported))
		}
		watchUntilTheEdgeStops(t, s, "/api/v1/polls/"+poll)
	})
}

// watchUntilTheEdgeStops has a viewer wait through several wake-ups, each of which interrupts a read of its TLS connection.
func watchUntilTheEdgeStops(t *testing.T, s *site, poll string) {
	stream, err := (&http.Client{Transport: s.Transport, Timeout: time.Minute}).Get(s.URL + poll + "/events")
	stack.Must(t, err)
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	for voters := 1; voters <= 2; voters++ {
		s.Client().Post(t, poll+"/vote", `{"option_indices": [0]}`).Expect(t, http.StatusOK)
		for line := ""; !strings.Contains(line, fmt.Sprintf(`"voters":%d`, voters)); {
			line, err = events.ReadString('\n')
			stack.Must(t, err)
		}
	}
	stack.Must(t, s.Edges[0].Stop())
	_, err = io.ReadAll(events)
	stack.Must(t, err)
}

func TestTheFilesAreReadAgainAndABrokenOneChangesNothing(t *testing.T) {
	t.Parallel()
	s, path := startWithFile(t, stack.Standalone)
	edge := s.Edges[0]
	stack.Must(t, os.WriteFile(path, []byte("half a renewal"), 0o600))
	awaitText(t, "are not a certificate and its key", edge.Output)
	_, err := s.handshake(edge, baseHost)
	stack.Must(t, err)

	renewed, err := local.WriteCertificate(path, baseHost)
	stack.Must(t, err)
	s.roots.AddCert(renewed)
	awaitText(t, renewed.SerialNumber.String(), func() string { return s.awaitCertificate(t, edge, baseHost) })
	if left := metric(t, edge, "waypost_certificate_expiry_seconds"); left < 23*3600 || left > 24*3600 {
		t.Errorf("a certificate for a day expires in %v seconds", left)
	}
}

func TestTheFilesAloneMakeTheBaseURLHTTPS(t *testing.T) {
	t.Parallel()
	_, _, flags := ownCertificate(t)
	s := stack.Start(t, stack.Options{EdgeFlags: flags, Adjust: func(s *stack.Stack) {
		at := slices.Index(s.Control.Args, "--base-url")
		s.Control.Args = slices.Delete(s.Control.Args, at, at+2)
	}})
	awaitText(t, "running at "+strings.Replace(s.URL, "http://127.0.0.1", "https://localhost", 1), s.Control.Output)
}

func TestNothingIsOrderedForAHostThatTheFilesCover(t *testing.T) {
	t.Parallel()
	a := startAuthority(t, ninetyDays)
	own, _, flags := ownCertificate(t, baseHost)
	s := startAuto(t, stack.Options{EdgeFlags: flags}, a)
	s.roots.AddCert(own)
	s.addDomain(t, s.Admin(t), customHost)
	s.awaitCertificate(t, s.Edges[0], customHost)
	a.expectOrders(t, 1)
}
