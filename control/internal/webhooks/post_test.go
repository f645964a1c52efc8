package webhooks

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/shared/store"
)

func sender(networks ...string) *Service {
	s := &Service{Settings: &config.Settings{Secret: "a secret", Clock: time.Now}}
	for _, network := range networks {
		s.WebhookNetworks = append(s.WebhookNetworks, netip.MustParsePrefix(network))
	}
	s.client = newClient(s.checkAddress)
	return s
}

func TestOnlyPublicAndAllowedAddressesPassTheCheck(t *testing.T) {
	s := sender("10.1.0.0/16", "fd00:1::/64")
	for address, allowed := range map[string]bool{
		"93.184.215.14:8443": true, "[2606:2800:21f::1]:443": true, "10.1.2.3:80": true, "[fd00:1::5]:80": true,
		"10.2.0.1:80": false, "127.0.0.1:80": false, "0.0.0.0:80": false, "169.254.0.1:80": false, "100.64.0.1:80": false,
		"[::1]:80": false, "[::ffff:127.0.0.1]:80": false, "[fd00:2::5]:80": false, "[64:ff9b::7f00:1]:80": false,
	} {
		if err := s.checkAddress("tcp4", address, nil); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAFailedAttemptNamesItsCause(t *testing.T) {
	listen := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	unreached := listen(func(http.ResponseWriter, *http.Request) { t.Error("a request got through") })
	selfSigned := httptest.NewUnstartedServer(nil)
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	endless := listen(func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<10))
		}
	})
	hanging := listen(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	redirecting := listen(http.RedirectHandler(unreached, http.StatusTemporaryRedirect).ServeHTTP)
	wordy := listen(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X", strings.Repeat("x", 2*maxAnswer)) })
	closed := httptest.NewServer(nil)
	closed.Close()

	loopback, impatient, rekeyed := sender("127.0.0.0/8"), sender("127.0.0.0/8"), sender("127.0.0.0/8")
	impatient.client.Timeout, rekeyed.Secret = 50*time.Millisecond, "another secret"
	for _, test := range []struct {
		name       string
		sender     *Service
		url, cause string
	}{
		{"a private address", sender(), unreached, notPublic},
		{"a name of a private address", sender(), strings.Replace(unreached, "127.0.0.1", "localhost", 1), notPublic},
		{"a redirect", loopback, redirecting, "307, and redirects are not followed"},
		{"no listener", loopback, closed.URL, "connection was refused"},
		{"no answer", impatient, hanging, "timed out"},
		{"an unknown authority", loopback, selfSigned.URL, "certificate was refused"},
		{"no TLS", loopback, strings.Replace(unreached, "http:", "https:", 1), "TLS handshake"},
		{"long headers", loopback, wordy, "headers were too long"},
		{"a changed secret", rekeyed, unreached, otherSecret},
		{"an endless body, which is no failure", loopback, endless, ""},
	} {
		hook := store.Webhook{URL: test.url + "/private", SealedSecret: loopback.Secret.Box(secretPurpose).Seal([]byte("key"))}
		got := test.sender.post(t.Context(), hook, store.WebhookMessage{ID: "m", Body: "{}"})
		if !strings.Contains(got.Failure, test.cause) || (got.Failure == "") != (test.cause == "") || strings.Contains(got.Failure, "/private") || got.Millis > attemptTimeout.Milliseconds()/2 {
			t.Errorf("%s: got %+v, want %q", test.name, got, test.cause)
		}
	}
}
