package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// The URL's dial_timeout, read_timeout and pool_size replace these. Writes and waits for the pool follow read_timeout.
const (
	dialTimeout = time.Second
	readTimeout = 2 * time.Second
	poolSize    = 64
	noRetries   = -1
	// resp2 spares each command the driver's check for push messages.
	resp2 = 2
)

// layout is what follows the plus sign in the URL's scheme.
type layout string

const (
	single    layout = ""
	sentinels layout = "sentinel"
	clustered layout = "cluster"
)

// target is a URL, split into what Waypost reads and what the driver does.
type target struct {
	layout    layout
	prefix    string
	driverURL string

	caFile, certFile, keyFile string
}

func parseTarget(address string) (target, error) {
	u, err := url.Parse(address)
	if err != nil { // it quotes the URL, password and all
		return target{}, errors.New("this is not a URL; percent-encode special characters in the password")
	}
	scheme, kind, _ := strings.Cut(u.Scheme, "+")
	t := target{layout: layout(kind)}
	if scheme != "redis" && scheme != "rediss" && u.Scheme != "unix" || t.layout != single && t.layout != sentinels && t.layout != clustered {
		return t, errors.New("the URL must start with redis://, redis+sentinel:// or redis+cluster://, or with rediss in place of redis for TLS")
	}
	query, err := url.ParseQuery(u.RawQuery)
	// A bare /, ? or # in a password moves the rest of it to where the driver's errors would quote it.
	firstOption, _, _ := strings.Cut(u.RawQuery, "=")
	if err != nil || u.Fragment != "" || strings.Contains(u.Path+firstOption, "@") {
		return t, errors.New("the URL is malformed; percent-encode special characters in the password and the options")
	}
	take := func(option string) string {
		defer query.Del(option)
		return query.Get(option)
	}
	t.prefix, t.caFile, t.certFile, t.keyFile = take("key_prefix"), take("tls_ca_file"), take("tls_cert_file"), take("tls_key_file")
	switch {
	case strings.ContainsAny(t.prefix, "{}"):
		return t, errors.New("key_prefix must not hold braces")
	case scheme != "rediss" && t.caFile+t.certFile+t.keyFile != "":
		return t, errors.New("the tls_ options need a URL that starts with rediss")
	case t.layout == sentinels && query.Get("master_name") == "":
		return t, errors.New("a Sentinel URL needs master_name")
	}
	for _, option := range []string{"read_only", "replica_only", "route_by_latency", "route_randomly", "max_retries"} {
		if query.Has(option) {
			return t, fmt.Errorf("remove %s: to count exactly, Waypost reads from the primary and repeats no command", option)
		}
	}
	u.Scheme, u.RawQuery = scheme, query.Encode()
	t.driverURL = u.String()
	return t, nil
}

func (t target) client() (goredis.UniversalClient, error) {
	switch t.layout {
	case sentinels:
		return t.sentinelClient()
	case clustered:
		return t.clusterClient()
	default:
		return t.singleClient()
	}
}

func (t target) singleClient() (goredis.UniversalClient, error) {
	o, err := goredis.ParseURL(t.driverURL)
	if err != nil {
		return nil, err
	}
	o.MaxRetries, o.DialerRetries, o.Protocol, o.ContextTimeoutEnabled, o.DisableIdentity = noRetries, 1, resp2, true, true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if err := t.complete(&o.DialTimeout, &o.ReadTimeout, &o.PoolSize, o.TLSConfig); err != nil {
		return nil, err
	}
	return goredis.NewClient(o), nil
}

func (t target) sentinelClient() (goredis.UniversalClient, error) {
	o, err := goredis.ParseFailoverURL(t.driverURL)
	if err != nil {
		return nil, err
	}
	o.MaxRetries, o.DialerRetries, o.Protocol, o.ContextTimeoutEnabled, o.DisableIdentity = noRetries, 1, resp2, true, true
	if err := t.complete(&o.DialTimeout, &o.ReadTimeout, &o.PoolSize, o.TLSConfig); err != nil {
		return nil, err
	}
	return goredis.NewFailoverClient(o), nil
}

func (t target) clusterClient() (goredis.UniversalClient, error) {
	o, err := goredis.ParseClusterURL(t.driverURL)
	if err != nil {
		return nil, err
	}
	o.MaxRetries, o.DialerRetries, o.Protocol, o.ContextTimeoutEnabled, o.DisableIdentity = noRetries, 1, resp2, true, true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if err := t.complete(&o.DialTimeout, &o.ReadTimeout, &o.PoolSize, o.TLSConfig); err != nil {
		return nil, err
	}
	rdb := goredis.NewClusterClient(o)
	rdb.OnNewNode(func(node *goredis.Client) { node.AddHook(scriptsOnce{rdb}) })
	return rdb, nil
}

// complete sets the bounds that the URL left out, and adds its certificate files to config, which is nil without TLS.
func (t target) complete(dial, read *time.Duration, pool *int, config *tls.Config) error {
	*dial, *read, *pool = cmp.Or(*dial, dialTimeout), cmp.Or(*read, readTimeout), cmp.Or(*pool, poolSize)
	if config == nil {
		return nil
	}
	if t.layout != single {
		config.ServerName = "" // each server is checked against the name it is dialled by
	}
	if t.caFile != "" {
		pem, err := os.ReadFile(t.caFile)
		if err != nil {
			return fmt.Errorf("tls_ca_file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("tls_ca_file: %s holds no PEM certificate", t.caFile)
		}
	}
	if t.certFile+t.keyFile != "" {
		pair, err := tls.LoadX509KeyPair(t.certFile, t.keyFile)
		if err != nil {
			return fmt.Errorf("tls_cert_file and tls_key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
