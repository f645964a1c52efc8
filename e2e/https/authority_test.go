package https

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// unpointedHost is the one name that has no address.
const unpointedHost = "unpointed.waypost.test"

// The conditions of an authority.
const (
	working int32 = iota
	refusing
	hanging
)

func TestMain(m *testing.M) {
	// These tests mostly wait for the authority, so more of them than there are cores can run at once.
	if err := errors.Join(flag.Set("test.parallel", "6"), os.Setenv("PEBBLE_VA_NOSLEEP", "1")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// authority is Pebble, behind a front that counts its orders and can fail.
type authority struct {
	*httptest.Server
	// challengeAddr is where it fetches challenges, and trustFile holds the certificate of its own API.
	challengeAddr, trustFile string
	root                     *x509.Certificate
	condition, orders        atomic.Int32
}

func startAuthority(t *testing.T, validity time.Duration) *authority {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does SSL_CERT_FILE make control trust Pebble")
	}
	a := &authority{challengeAddr: enginetest.FreeAddr(t), trustFile: filepath.Join(t.TempDir(), "authority.pem")}
	quiet, records := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, records, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(validity.Seconds())}})
	validator := va.New(quiet, int(netip.MustParseAddrPort(a.challengeAddr).Port()), 0, true, startDNS(t), records)
	front := wfe.New(quiet, records, validator, issuer, []string{"pebble.test"}, true, false, 0, 0)
	pebble := front.Handler()
	a.root = issuer.GetRootCert(0).Cert
	a.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch a.condition.Load() {
		case refusing:
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
		case hanging:
			_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the client leave
			<-r.Context().Done()
		default:
			pebble.ServeHTTP(w, r)
			if r.URL.Path == "/order-plz" && strings.Contains(w.Header().Get("Location"), "/my-order/") {
				a.orders.Add(1)
			}
		}
	}))
	t.Cleanup(a.Close)
	stack.Must(t, os.WriteFile(a.trustFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw}), 0o600))
	return a
}

func (a *authority) expectOrders(t *testing.T, want int32) {
	t.Helper()
	if got := a.orders.Load(); got != want {
		t.Fatalf("the authority has had %d orders, want %d", got, want)
	}
}

// startDNS serves the address 127.0.0.1 for every name but unpointedHost.
func startDNS(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	stack.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA && q.Name != dns.Fqdn(unpointedHost) {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply) // a failure shows in the validation
	})}
	go func() { _ = server.ActivateAndServe() }() // it ends with the listener
	return listener.Addr().String()
}
