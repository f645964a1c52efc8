package mail

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
)

func TestOffLoopbackMailNeedsTLSWithATrustedCertificate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reads its trusted certificates from SSL_CERT_FILE")
	}
	trusted, unknown := filepath.Join(t.TempDir(), "trusted.pem"), filepath.Join(t.TempDir(), "unknown.pem")
	for _, path := range []string{trusted, unknown} {
		_, err := local.WriteCertificate(path)
		enginetest.Check(t, err)
	}
	t.Setenv("SSL_CERT_FILE", trusted)
	serving := func(path, flag string) []string {
		return []string{"--smtp-tls-cert", path, "--smtp-tls-key", path, flag}
	}
	for name, c := range map[string]struct {
		security config.Security
		flags    []string
		failure  string
	}{
		"STARTTLS":                            {config.StartTLS, serving(trusted, "--smtp-require-starttls"), ""},
		"implicit TLS":                        {config.ImplicitTLS, serving(trusted, "--smtp-require-tls"), ""},
		"a server without TLS":                {config.StartTLS, []string{"--smtp-auth-allow-insecure"}, "STARTTLS"},
		"STARTTLS with an unknown signer":     {config.StartTLS, serving(unknown, "--smtp-require-starttls"), "certificate"},
		"implicit TLS with an unknown signer": {config.ImplicitTLS, serving(unknown, "--smtp-require-tls"), "certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			server := enginetest.Start(t, func(ctx context.Context, o local.Options) (*local.Mailpit, error) {
				return local.StartMailpitWith(ctx, o, c.flags...)
			})
			s := Service{Settings: &config.Settings{BaseURL: &url.URL{Host: "go.example.net"}, SMTP: &config.SMTP{
				Addr: server.Addr, User: "waypost", Password: "secret", From: "waypost@example.net", Security: c.security, Timeout: time.Minute,
			}}}
			err := s.deliver(t.Context(), Message{To: "to@example.org", Subject: "Grüße\r\nBcc: other@example.org"}, "id", time.Now())
			if c.failure == "" {
				enginetest.Check(t, err)
				if got := enginetest.InboxOf(t, server).One("to@example.org", "Bcc"); got.MessageID != "id@go.example.net" {
					t.Errorf("the message's id is %q", got.MessageID)
				}
			} else if err == nil || !strings.Contains(err.Error(), c.failure) {
				t.Errorf("got %v, want an error about %s", err, c.failure)
			}
		})
	}
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for address, want := range map[string]config.SMTP{
		"smtp://a%40b:p%2Fw@mail.example": {Addr: "mail.example:587", User: "a@b", Password: "p/w", Security: config.StartTLS},
		"smtps://mail.example":            {Addr: "mail.example:465", Security: config.ImplicitTLS},
		"smtp://localhost.example:25":     {Addr: "localhost.example:25", Security: config.StartTLS},
		"smtp://[::1]:25/":                {Addr: "[::1]:25", Security: config.Plain},
	} {
		got, err := config.ParseSMTP(address, "a@example.org")
		enginetest.Check(t, err)
		if want.From, want.Timeout = got.From, got.Timeout; *got != want {
			t.Errorf("%s gives %+v", address, got)
		}
	}
	for _, address := range []string{"mail.example:587", "http://u:hunter2@mail.example", "smtp://u:hunter2/x@mail.example", "smtp://u:hunter2@mail.example?tls=off"} {
		if _, err := config.ParseSMTP(address, "a@example.org"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
