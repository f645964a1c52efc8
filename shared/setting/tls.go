package setting

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

const tlsAuto = "auto"

// AutoTLS reports whether control orders certificates and the edge serves them.
func (s *Server) AutoTLS() bool { return s.TLS == tlsAuto }

func (s *Server) checkTLS() error {
	if s.BaseURL == nil {
		if s.AutoTLS() {
			return errors.New("--base-url: missing; --tls=auto needs the public address, such as https://go.example.com")
		}
		return nil
	}
	if (s.AutoTLS() || s.OwnCertificate) && s.BaseURL.Scheme != "https" {
		return fmt.Errorf("--base-url: %q must begin with https://, since TLS is on", s.BaseURL)
	}
	if _, err := netip.ParseAddr(s.BaseURL.Hostname()); err == nil && s.AutoTLS() {
		return fmt.Errorf("--base-url: --tls=auto needs a host name, and %s is an address", s.BaseURL.Hostname())
	}
	return nil
}

// DefaultBaseURL is BaseURLOf, with https for a server that has its own certificate.
func (s *Server) DefaultBaseURL(addr netip.AddrPort) *url.URL {
	base := BaseURLOf(addr)
	if s.OwnCertificate {
		base.Scheme, base.Host = "https", strings.TrimSuffix(net.JoinHostPort(base.Hostname(), fmt.Sprint(addr.Port())), ":443")
	}
	return base
}

// PublicListen makes :443 the default of --listen under --tls=auto. It is for the programs that have an edge.
func PublicListen() kong.Option {
	return kong.Resolvers(kong.ResolverFunc(func(ctx *kong.Context, parent *kong.Path, flag *kong.Flag) (any, error) {
		// A resolver is not asked about a flag that was given, but it would override a variable.
		if _, given := os.LookupEnv("WAYPOST_LISTEN"); flag.Name != "listen" || given {
			return nil, nil
		}
		for _, other := range parent.Flags {
			if other.Name == "tls" && ctx.FlagValue(other) == tlsAuto {
				return ":443", nil
			}
		}
		return nil, nil
	}))
}
