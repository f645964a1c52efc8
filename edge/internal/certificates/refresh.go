package certificates

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/time/rate"

	"waypost/shared/certificate"
	"waypost/shared/store"
)

const (
	storeTimeout = 5 * time.Second
	// The catalog is read again after a tenth of the shortest life that a certificate has left, within these bounds.
	minReread, maxReread = time.Second, time.Minute
	// silenceWarning is how long control may ignore the request for the base URL's certificate before that is logged.
	silenceWarning = 10 * time.Second
)

// run follows the catalog and passes the handshakes' requests on, until ctx ends. Nothing else replaces the snapshot.
func (o *Ordered) run(ctx context.Context, files *Files) {
	warnings, silences := rate.Sometimes{Interval: time.Minute}, rate.Sometimes{Interval: time.Minute}
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			warnings.Do(func() { o.log.Warn("cannot keep the certificates up to date", "error", err) })
		}
	}
	// fetched holds the hosts of this tick, so that a crowd at one of them costs one lookup.
	fetched := map[string]bool{}
	fetch := func(host string) {
		if !fetched[host] && o.current.Load().hosts[host].pair == nil {
			fetched[host] = true
			report(o.fetch(ctx, host))
		}
	}
	ticker := time.NewTicker(askEvery)
	defer ticker.Stop()
	var readAt time.Time
	for knownAt := time.Now(); ctx.Err() == nil; {
		if time.Since(readAt) > o.rereadAfter() {
			report(o.readAll(ctx))
			readAt = time.Now()
		}
		if !files.covers(o.baseHost) {
			fetch(o.baseHost)
			if o.current.Load().hosts[o.baseHost].stored.Host != "" {
				knownAt = time.Now()
			} else if time.Since(knownAt) > silenceWarning {
				silences.Do(func() {
					o.log.Warn("no certificate is being ordered; control must run, with --tls=auto too", "host", o.baseHost)
				})
			}
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
			clear(fetched)
		case host := <-o.asked:
			fetch(host)
		}
	}
}

func (o *Ordered) rereadAfter() time.Duration {
	wait := maxReread
	for _, e := range o.current.Load().hosts {
		if left := time.Until(e.stored.ExpiresAt); e.pair != nil && left > -maxReread { // one that expired long ago is in no hurry
			wait = min(wait, max(left/10, minReread))
		}
	}
	return wait
}

func (o *Ordered) readAll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	stored, err := o.table.All(ctx, store.Where{})
	if err != nil {
		return unreadable(err)
	}
	return o.replace(map[string]entry{o.baseHost: {}}, stored...)
}

// fetch reads one host's certificate, and asks control for it if no order has begun.
func (o *Ordered) fetch(ctx context.Context, host string) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	stored, err := o.table.Get(ctx, host)
	switch {
	case err == nil:
		return o.replace(maps.Clone(o.current.Load().hosts), stored)
	case !errors.Is(err, store.ErrNotFound):
		return unreadable(err)
	}
	if err := o.notices.Publish(ctx, store.CertificateTopic+host); err != nil {
		return fmt.Errorf("asking control for the certificate of %s: %w", host, err)
	}
	return nil
}

func unreadable(err error) error {
	return fmt.Errorf("reading the catalog, where in MongoDB an edge needs the right find on the collection certificates: %w", err)
}

// replace makes a snapshot of hosts with the stored certificates added, and saves the copy if what serves has changed.
func (o *Ordered) replace(hosts map[string]entry, stored ...certificate.Certificate) (err error) {
	was := o.current.Load()
	for _, c := range stored {
		var openErr error
		if hosts[c.Host], openErr = o.open(c, was.hosts[c.Host]); openErr != nil {
			err = openErr
		}
	}
	o.current.Store(&snapshot{hosts, make(chan struct{})})
	close(was.replaced)
	if !o.unsaved && maps.EqualFunc(hosts, was.hosts, func(a, b entry) bool { return a.pair == b.pair }) {
		return err
	}
	copyErr := writeCopy(o.copyPath, hosts)
	o.unsaved = copyErr != nil
	return errors.Join(err, copyErr)
}

// open returns a host's entry. The certificate that it had goes on serving unless a usable one replaces it.
func (o *Ordered) open(c certificate.Certificate, was entry) (entry, error) {
	e := was
	if e.lastError = c.LastError; e.pair == nil {
		e.stored = c
	}
	if c.Chain == "" || (was.pair != nil && c.Chain == was.stored.Chain) {
		return e, nil
	}
	pair, err := c.Open(o.secret)
	if err == nil {
		e.pair, e.stored = pair, c
	}
	return e, err
}
