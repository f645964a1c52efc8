package classify

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/oschwald/maxminddb-golang/v2"
	"github.com/phuslu/iploc"

	"waypost/shared/click"
)

// Place is where an address is.
type Place struct {
	// Country is an ISO 3166-1 code.
	Country, City string
}

// geoIP finds places, in the operator's database where there is one and else in the built-in countries.
type geoIP struct {
	db *maxminddb.Reader
	// decoded holds records by their offset in db. Many addresses share one.
	decoded *lru.Cache[uintptr, Place]
}

func openGeoIP(file string) (*geoIP, error) {
	iploc.IPCountry(netip.IPv6Loopback()) // unpacks the IPv6 table now, not during a request
	if file == "" {
		return &geoIP{}, nil
	}
	db, err := maxminddb.Open(file)
	if err != nil {
		return nil, fmt.Errorf("--geoip-db: %w", err)
	}
	decoded, err := lru.New[uintptr, Place](1 << 16)
	return &geoIP{db: db, decoded: decoded}, err
}

// Place looks an address up.
func (g *geoIP) Place(addr netip.Addr) Place {
	var place Place
	if g.db != nil {
		place = g.lookUp(addr)
	}
	if place.Country == "" && addr.IsValid() {
		place.Country = iploc.IPCountry(addr)
	}
	if len(place.Country) != 2 || place.Country == "ZZ" { // a private address
		place.Country = click.Unknown
	}
	place.City = cmp.Or(place.City, click.Unknown)
	return place
}

func (g *geoIP) lookUp(addr netip.Addr) Place {
	result := g.db.Lookup(addr)
	if !result.Found() {
		return Place{}
	}
	place, ok := g.decoded.Get(result.Offset())
	if !ok {
		// A database without one of the two leaves it empty.
		_ = result.DecodePath(&place.Country, "country", "iso_code")
		_ = result.DecodePath(&place.City, "city", "names", "en")
		place.City = strings.ToValidUTF8(place.City, "")
		g.decoded.Add(result.Offset(), place)
	}
	return place
}
