package certificates

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"

	"waypost/edge/internal/lookup"
	"waypost/shared/certificate"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// firstOrderWait is how long a handshake waits for its host's first certificate. It is less than server.ReadTimeout.
	firstOrderWait = 12 * time.Second
	askEvery       = 500 * time.Millisecond
	// maxAsked is how many hosts may wait to be looked up. A handshake asks again if there was no room.
	maxAsked = 64
)

// Ordered is the edge's copy of the certificates that control keeps in the catalog.
type Ordered struct {
	baseHost   string
	sites      *lookup.SitesCache
	table      store.Table[certificate.Certificate]
	notices    store.Cache
	secret     secret.Key
	thumbprint string
	copyPath   string
	log        *slog.Logger

	stopping <-chan struct{}
	current  atomic.Pointer[snapshot]
	asked    chan string
	// unsaved says that the last write of the copy failed.
	unsaved bool
}

// snapshot never changes. It always has the base URL's host.
type snapshot struct {
	hosts    map[string]entry
	replaced chan struct{}
}

type entry struct {
	// pair is what serves, and nil if nothing can. It was opened from stored.
	pair      *tls.Certificate
	stored    certificate.Certificate
	lastError string
}

// NewOrdered starts from the copy in the data folder, so that no engine is needed to serve. Handshakes wait no more once stopping ends.
func NewOrdered(stopping context.Context, dataDir string, sites *lookup.SitesCache, stores store.Stores, env ops.Env) (*Ordered, error) {
	o := &Ordered{
		sites: sites, table: stores.Certificates, notices: stores.Cache, secret: env.Secret, log: env.Log,
		copyPath: filepath.Join(dataDir, "certificates.json"), stopping: stopping.Done(), asked: make(chan string, maxAsked),
	}
	account, err := certificate.AccountKey(env.Secret)
	if err != nil {
		return nil, err
	}
	if o.thumbprint, err = acme.JWKThumbprint(account.Public()); err != nil {
		return nil, err
	}
	if o.baseHost, err = link.ParseHost(env.BaseURL.Hostname()); err != nil {
		return nil, fmt.Errorf("--base-url: %w", err)
	}
	copied, err := readCopy(o.copyPath)
	if _, newer := errors.AsType[*store.NewerError](err); newer {
		return nil, err
	}
	if err != nil {
		o.log.Warn("ignoring the copy of the certificates", "file", o.copyPath, "error", err)
	}
	hosts := map[string]entry{o.baseHost: {}}
	for _, c := range copied {
		hosts[c.Host], _ = o.open(c, entry{}) // the next read of the catalog reports what is wrong
	}
	o.current.Store(&snapshot{hosts, make(chan struct{})})
	return o, nil
}

// hostOf returns the host that a handshake is for. A client that names none, as a health check may, gets the base URL's.
func (o *Ordered) hostOf(serverName string) string {
	return cmp.Or(strings.ToLower(serverName), o.baseHost)
}

// serves reports whether a host is this service's. Until the domains have been read, those are the hosts in the copy.
func (o *Ordered) serves(host string) bool {
	if host == o.baseHost {
		return true
	}
	sites, err := o.sites.Current()
	if err != nil {
		return o.current.Load().hosts[host].pair != nil
	}
	domain := sites.Domain([]byte(host))
	return domain != nil && domain.Host == host && !domain.Former()
}

// await returns a host's certificate. If there is none yet, it asks for one and waits, unless the orders are failing.
func (o *Ordered) await(host string) (*tls.Certificate, error) {
	for began, waited := time.Now(), false; ; waited = true {
		current := o.current.Load()
		switch e := current.hosts[host]; {
		case e.pair != nil:
			return e.pair, nil
		case waited && e.lastError != "":
			return nil, fmt.Errorf("%s has no certificate: %s", host, e.lastError)
		case time.Since(began) > firstOrderWait:
			return nil, fmt.Errorf("%s has no certificate yet", host)
		}
		select {
		case o.asked <- host:
		default:
		}
		select {
		case <-current.replaced:
		case <-time.After(askEvery):
		case <-o.stopping:
			return nil, fmt.Errorf("%s has no certificate yet, and the edge is stopping", host)
		}
	}
}
