// Package setting declares the settings that both planes have. Each is a flag
// and the environment variable WAYPOST_<FLAG_IN_CAPITALS>.
package setting

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/shared/peer"
	"waypost/shared/secret"
)

// MinSecret is the shortest secret, in characters.
const MinSecret = 32

// Server holds the settings that every Waypost server has.
type Server struct {
	Listen          string        `default:"${listen}" placeholder:"HOST:PORT" help:"Where to serve (default: ${default})."`
	OpsListen       string        `default:"${ops_listen}" placeholder:"HOST:PORT" help:"Where to serve /metrics, /healthz, /readyz and /debug/pprof/ (default: ${default})."`
	BaseURL         *url.URL      `placeholder:"URL" help:"The public address of the default domain, such as https://go.example.com. It follows --listen, except in waypost-control."`
	TLS             string        `name:"tls" default:"off" enum:"off,auto" help:"With auto, control gets and renews certificates for the base URL and the custom domains, and the edge serves them, by default at :443. Give it to every server."`
	Secret          secret.Key    `placeholder:"TEXT" help:"Signs cookies, keys the visitor and voter hashes, and encrypts the keys of certificates and second factors; 32 characters or more, the same on every server. Standalone generates one."`
	TrustedProxies  peer.Proxies  `placeholder:"CIDR,..." help:"The proxies whose X-Forwarded-For is trusted."`
	RateLimits      bool          `default:"true" negatable:"" help:"Limit logins, sign-ups, link passwords, reports, votes and anonymous creation. Turn off for load tests."`
	Compat          Compat        `enum:"shlink,yourls" placeholder:"NAME" help:"Other shorteners whose APIs are answered too: shlink, yourls. Give it to every server."`
	RootURL         string        `name:"root-url" placeholder:"URL" help:"Where the default domain's / leads, in place of the start page. Give it to every server."`
	NotFoundURL     string        `name:"not-found-url" placeholder:"URL" help:"Where the default domain's unknown keys lead, in place of a 404. Give it to every server."`
	DrainDelay      time.Duration `default:"0s" help:"How long to go on serving after a stop signal while /readyz fails, so that a load balancer can move away."`
	ShutdownTimeout time.Duration `default:"25s" help:"How long a stop may take to finish requests and ship the spool."`
	LogLevel        slog.Level    `default:"info" help:"The least severe messages to log: debug, info, warn or error."`
	LogFormat       string        `default:"text" enum:"text,json" help:"How to write the log: ${enum}."`

	// OwnCertificate says that the edge has --tls-cert, so that the base URL is https.
	OwnCertificate bool `kong:"-"`
}

// Check refuses a bad value with a message that names its setting.
func (s *Server) Check() error {
	for flag, address := range map[string]string{"--listen": s.Listen, "--ops-listen": s.OpsListen} {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return fmt.Errorf("%s: %q is not HOST:PORT, such as 127.0.0.1:8080 or :8080", flag, address)
		}
	}
	if s.BaseURL != nil {
		if err := CheckOrigin("--base-url", s.BaseURL); err != nil {
			return err
		}
	}
	if err := s.CheckAddresses(); err != nil {
		return err
	}
	if err := s.checkTLS(); err != nil {
		return err
	}
	if utf8.RuneCountInString(string(s.Secret)) < MinSecret {
		return fmt.Errorf("--secret: give %d characters or more, for example the output of: openssl rand -hex 32", MinSecret)
	}
	if s.DrainDelay < 0 {
		return fmt.Errorf("--drain-delay: %v is negative", s.DrainDelay)
	}
	if s.ShutdownTimeout <= 0 {
		return fmt.Errorf("--shutdown-timeout: %v is not more than zero", s.ShutdownTimeout)
	}
	return nil
}

// CheckOrigin refuses a URL that is more than a scheme, a host and a port, and drops a final slash.
func CheckOrigin(flag string, u *url.URL) error {
	if (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil ||
		strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return fmt.Errorf("%s: %q must be http:// or https:// and a host, with no path", flag, u.Redacted())
	}
	u.Path, u.Host = "", strings.ToLower(u.Host)
	return nil
}

// Local reports whether only this machine can reach the server, which makes open defaults safe.
func (s *Server) Local() bool {
	host, _, _ := net.SplitHostPort(s.Listen)
	return Loopback(host) && Loopback(s.BaseURL.Hostname())
}

// Loopback reports whether a host name or address means "this machine".
func Loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || (err == nil && addr.IsLoopback())
}

// BaseURLOf is the base URL of a server that listens on addr and was given none.
func BaseURLOf(addr netip.AddrPort) *url.URL {
	host := addr.Addr().Unmap().String()
	if host == "127.0.0.1" || host == "::1" || addr.Addr().IsUnspecified() {
		host = "localhost"
	}
	return &url.URL{Scheme: "http", Host: strings.TrimSuffix(net.JoinHostPort(host, fmt.Sprint(addr.Port())), ":80")}
}
