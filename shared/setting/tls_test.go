package setting

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestAutomaticTLSMovesOnlyTheDefaultOfListen(t *testing.T) {
	for _, c := range []struct{ variable, flags, want string }{
		{"", "", "127.0.0.1:8080"},
		{"", "--tls auto", ":443"},
		{"WAYPOST_TLS=auto", "", ":443"},
		{"WAYPOST_TLS=auto", "--tls off", "127.0.0.1:8080"},
		{"", "--tls auto --listen 127.0.0.1:8080", "127.0.0.1:8080"},
		{"WAYPOST_LISTEN=:8443", "--tls auto", ":8443"},
	} {
		t.Run(c.variable+" "+c.flags, func(t *testing.T) {
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			var commands struct {
				Serve Server `cmd:""`
			}
			parser := kong.Must(&commands, append(Options("waypost", "", "", "127.0.0.1:8080", "127.0.0.1:9180"), PublicListen())...)
			if _, err := parser.Parse(strings.Fields("serve " + c.flags)); err != nil || commands.Serve.Listen != c.want {
				t.Errorf("got %q and %v, want %q", commands.Serve.Listen, err, c.want)
			}
		})
	}
}

func TestTLSNeedsABaseURLThatItCanServe(t *testing.T) {
	for _, c := range []struct {
		server     Server
		base, want string
	}{
		{Server{TLS: "auto"}, "https://go.example.com", "<nil>"},
		{Server{TLS: "auto"}, "http://go.example.com", "must begin with https://"},
		{Server{TLS: "auto"}, "https://[2001:db8::1]", "needs a host name"},
		{Server{OwnCertificate: true}, "https://192.0.2.1", "<nil>"},
		{Server{OwnCertificate: true}, "http://go.example.com", "must begin with https://"},
	} {
		c.server.BaseURL, _ = url.Parse(c.base)
		if got := fmt.Sprint(c.server.checkTLS()); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.base, got, c.want)
		}
	}
}
