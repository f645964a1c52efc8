package https

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/wfe"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

const (
	baseHost    = "go.waypost.test"
	customHost  = "links.waypost.test"
	destination = "https://example.com/a"
	ninetyDays  = 90 * 24 * time.Hour
)

// site is an installation with TLS. Its clients reach the first edge, whatever host they name.
type site struct {
	*stack.Stack
	roots *x509.CertPool
	// plainAddr is the first edge's port for plain HTTP.
	plainAddr string
}

func eachSetup(t *testing.T, test func(*testing.T, stack.Setup)) {
	t.Parallel()
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) { t.Parallel(); test(t, setup) })
	}
}

func start(t *testing.T, o stack.Options, root *x509.Certificate, plainAddr string, controlEnv ...string) *site {
	s := &site{roots: x509.NewCertPool(), plainAddr: plainAddr}
	s.roots.AddCert(root)
	o.Flags = append(o.Flags, "--base-url", "https://"+baseHost, "--no-rate-limits")
	o.Adjust = func(planned *stack.Stack) {
		for _, edge := range planned.Edges {
			edge.Args = append(edge.Args, "--http-listen", enginetest.FreeAddr(t))
		}
		first := planned.Edges[0]
		first.Args, planned.Control.Env = append(first.Args, "--http-listen", plainAddr), controlEnv
	}
	s.Stack = stack.Start(t, o)
	s.URL, s.Transport = "https://"+baseHost, s.transportTo(s.Edges[0])
	return s
}

func (s *site) transportTo(edge *stack.Server) *http.Transport {
	return &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: s.roots},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if strings.HasSuffix(address, ":80") {
				return new(net.Dialer).DialContext(ctx, network, s.plainAddr)
			}
			return new(net.Dialer).DialContext(ctx, network, addrOf(edge))
		},
	}
}

// startAuto is the only place that turns on --tls=auto, and always names the test's own authority.
func startAuto(t *testing.T, o stack.Options, a *authority) *site {
	o.Flags = append(o.Flags, "--tls", "auto")
	o.ControlFlags = append(o.ControlFlags, "--acme-url", a.URL+wfe.DirectoryPath, "--acme-email", "ops@example.com")
	return start(t, o, a.root, a.challengeAddr, "SSL_CERT_FILE="+a.trustFile)
}

func addrOf(edge *stack.Server) string { return strings.TrimPrefix(edge.URL, "http://") }

// at returns a visitor of an origin.
func (s *site) at(origin string) stack.Client {
	return stack.Client{Base: origin, Transport: s.Transport}
}

// handshake returns the serial number of the valid certificate that an edge has for a host.
func (s *site) handshake(edge *stack.Server, host string) (serial string, err error) {
	c, err := tls.DialWithDialer(&net.Dialer{Timeout: time.Minute}, "tcp", addrOf(edge), &tls.Config{ServerName: host, RootCAs: s.roots})
	if err != nil {
		return "", fmt.Errorf("%s at %s: %w", host, edge.Name, err)
	}
	return c.ConnectionState().PeerCertificates[0].SerialNumber.String(), c.Close()
}

func (s *site) awaitCertificate(t *testing.T, edge *stack.Server, host string) (serial string) {
	t.Helper()
	stack.Eventually(t, func() (err error) { serial, err = s.handshake(edge, host); return err })
	return serial
}

func (s *site) awaitRefusal(t *testing.T, host string) {
	t.Helper()
	stack.Eventually(t, func() error {
		if _, err := s.handshake(s.Edges[0], host); err == nil || !strings.Contains(err.Error(), "remote error") {
			return fmt.Errorf("the edge did not refuse %s: %w", host, err)
		}
		return nil
	})
}

// addDomain returns once every edge knows the domain, which it learns without a handshake for it.
func (s *site) addDomain(t *testing.T, admin stack.Client, host string) {
	t.Helper()
	admin.Post(t, "/api/v1/domains", fmt.Sprintf(`{"host": %q}`, host)).Expect(t, http.StatusCreated)
	for _, edge := range s.Edges {
		c := stack.Client{Base: s.URL, Transport: s.transportTo(edge)}.With("Host", host)
		stack.Eventually(t, func() error { return c.Get(t, "/").Is(http.StatusNotFound) })
	}
}

func awaitText(t *testing.T, want string, read func() string) {
	t.Helper()
	stack.Eventually(t, func() error {
		if got := read(); !strings.Contains(got, want) {
			return fmt.Errorf("%q is not in %.3000s", want, got)
		}
		return nil
	})
}

func metric(t *testing.T, edge *stack.Server, name string) float64 {
	t.Helper()
	value, err := edge.Metric(t.Context(), name)
	stack.Must(t, err)
	return value
}
