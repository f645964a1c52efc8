// Package edge is Waypost's front door. It answers redirects and votes from its own cache,
// ships clicks to analytics, and forwards everything else to control.
package edge

import (
	"errors"
	"fmt"
	"net/url"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/setting"
)

// Config is the edge's own settings.
type Config struct {
	DataDir        string        `default:"waypost-data" placeholder:"DIR" help:"The folder for the click spool; in standalone also for the databases and the secret (default: ${default})."`
	GeoIPDB        string        `name:"geoip-db" placeholder:"FILE" help:"A MaxMind-format database, for cities. Countries are built in."`
	CacheSize      setting.Bytes `default:"256MiB" help:"Memory for the links and polls cached in this process."`
	SpoolSize      setting.Bytes `default:"1GiB" help:"Disk for clicks that wait for analytics. Past it, clicks are dropped and counted."`
	MaxConnections int           `default:"32768" help:"Open connections; further ones get 503."`
	MaxViewers     int           `default:"20000" help:"Open streams of live poll results and of rooms; further ones get 503."`
	AccessLog      bool          `help:"Log each request that the edge answers itself."`
	DomainFiles    string        `placeholder:"DIR" help:"A folder with the default domain's apple-app-site-association, assetlinks.json and robots.txt, each optional. It is read at the start."`
	TLSCert        string        `name:"tls-cert" placeholder:"FILE" help:"Your own certificate with its chain, in PEM. With --tls-key it turns on TLS at --listen. Both are read again when they change."`
	TLSKey         string        `name:"tls-key" placeholder:"FILE" help:"The private key of --tls-cert, in PEM."`
	HTTPListen     string        `name:"http-listen" placeholder:"HOST:PORT" help:"Where to serve plain HTTP beside TLS: ACME challenges, short links, and a redirect to HTTPS for the rest (default: :80 with --tls=auto, else nowhere)."`

	// ControlURL is a flag of waypost-edge alone: standalone knows where its control is.
	ControlURL *url.URL `kong:"-"`
}

// Check refuses a bad value with a message that names its setting.
func (c *Config) Check() error {
	const minCache = 64 << 10
	switch {
	case c.DataDir == "":
		return errors.New("--data-dir: name a folder")
	case c.CacheSize < minCache:
		return fmt.Errorf("--cache-size: %v is less than %v", c.CacheSize, setting.Bytes(minCache))
	case c.SpoolSize < spool.MinSize:
		return fmt.Errorf("--spool-size: %v is less than %v", c.SpoolSize, setting.Bytes(spool.MinSize))
	case c.MaxConnections < 1:
		return errors.New("--max-connections: give 1 or more")
	case c.MaxViewers < 0:
		return errors.New("--max-viewers: give 0 or more")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key: give both or neither")
	case c.ControlURL != nil:
		return setting.CheckOrigin("--control-url", c.ControlURL)
	}
	return nil
}
