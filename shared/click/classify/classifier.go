// Package classify turns the address and headers of a visit into what a click keeps of them.
// The edge uses it for new clicks, and control for those that it imports.
package classify

import (
	"bytes"
	"net/netip"
	"net/url"
	"strings"

	"github.com/medama-io/go-useragent"
	"golang.org/x/text/language"

	"waypost/shared/click"
	"waypost/shared/link"
)

// Classifier finds a visitor's browser, system, device, place, language and referring site, and caches recent answers. It is safe for concurrent use,
// keeps none of the bytes it is given, and allocates nothing for a cached header.
type Classifier struct {
	agents    *memo[Agent]
	referrers *memo[string]
	languages *memo[Language]
	*geoIP
}

// Language is a visitor's preferred language.
type Language struct {
	// Base is such as "pt", and Tag such as "pt-BR".
	Base, Tag string
}

// New returns a classifier. geoIPFile is a MaxMind-format database, or empty for the built-in countries.
func New(geoIPFile string) (*Classifier, error) {
	places, err := openGeoIP(geoIPFile)
	if err != nil {
		return nil, err
	}
	parser := useragent.NewParser()
	return &Classifier{
		agents:    newMemo(1<<15, func(header string) Agent { return parseAgent(parser, header) }),
		referrers: newMemo(1<<13, parseReferrer),
		languages: newMemo(1<<12, parseLanguage),
		geoIP:     places,
	}, nil
}

// Describe sets the visitor's dimensions of a click, but not the visitor. It returns the agent that it found.
func (c *Classifier) Describe(k *click.Click, addr netip.Addr, userAgent, referrer, language []byte) *Agent {
	agent, place := c.Agent(userAgent), c.Place(addr)
	k.Bot, k.Browser, k.System, k.Device = agent.Bot, agent.Browser, agent.System, agent.Device
	k.Country, k.City, k.Referrer, k.Language = place.Country, place.City, c.Referrer(referrer), c.Language(language).Base
	return agent
}

// Agent classifies a User-Agent header.
func (c *Classifier) Agent(header []byte) *Agent { return c.agents.get(header) }

// Language classifies an Accept-Language header.
func (c *Classifier) Language(header []byte) Language { return *c.languages.get(header) }

// Referrer returns the host name in a Referer header.
func (c *Classifier) Referrer(header []byte) string {
	const schemeAndSlashes = len("android-app://")
	if start := bytes.IndexByte(header[:min(len(header), schemeAndSlashes)], '/') + 2; start >= 2 && start < len(header) {
		if end := bytes.IndexByte(header[start:], '/'); end >= 0 {
			header = header[:start+end] // one memo entry serves all of a site's pages
		}
	}
	return *c.referrers.get(header)
}

func parseReferrer(header string) string {
	u, err := url.Parse(header)
	if err != nil {
		return click.Unknown
	}
	host, err := link.ParseHost(u.Hostname())
	if err != nil {
		return click.Unknown
	}
	return strings.TrimPrefix(host, "www.")
}

func parseLanguage(header string) Language {
	tags, _, err := language.ParseAcceptLanguage(header)
	if err != nil {
		// A long header is cut short in the spool, perhaps inside an entry. Browsers put the preferred one first.
		first, _, _ := strings.Cut(header, ",")
		tags, _, _ = language.ParseAcceptLanguage(first)
	}
	if len(tags) > 0 {
		if tag, ok := link.SpellLanguage(tags[0].String()); ok && tag != "mul" { // "mul" is the header's *
			base, _, _ := strings.Cut(tag, "-")
			return Language{Base: base, Tag: tag}
		}
	}
	return Language{Base: click.Unknown, Tag: click.Unknown}
}
