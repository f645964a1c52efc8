package link

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"

	"waypost/shared/fault"
)

// MaxURLBytes is the longest destination.
const MaxURLBytes = 8192

var (
	schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):`)
	// hostAndPort tells "example.com:8080/a" from a scheme such as "tel:5550100".
	hostAndPort = regexp.MustCompile(`^(?i:localhost|[^/:]*\.[^/:]*):[0-9]+([/?#]|$)`)
	asciiHost   = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?$`)
	numberLabel = regexp.MustCompile(`^([0-9]+|0x[0-9a-f]*)$`)
	// hostProfile maps names as browsers do: it keeps ß, and allows the underscores that real hosts have.
	hostProfile = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

// Destination is a checked URL.
type Destination struct {
	// URL is fit for a Location header.
	URL string
	// Host is in lower-case ASCII without a final dot. Port is empty when it is the scheme's own.
	Host, Port string
	// Path is decoded, without the first slash.
	Path string
	// Scheme is empty for http and https. Under another, Host is set only if the URL has one, and Port and Path never are.
	Scheme string
}

// Key returns the key that a visit to the destination would ask this service for.
func (d Destination) Key() string {
	slashed := "/" + strings.ReplaceAll(d.Path, `\`, "/")
	key := path.Clean(slashed)[1:]
	if key != "" && strings.HasSuffix(slashed, "/") {
		return key + "/"
	}
	return key
}

// ParseDestination checks what a person typed as a destination. It changes as little as it
// can, because net/url would re-encode parts that the destination's server may depend on.
func ParseDestination(typed string) (Destination, error) {
	text := strings.TrimSpace(typed)
	switch {
	case text == "":
		return Destination{}, badURL("Give the URL to shorten.").OnPages("Give the address that visitors are sent to.")
	case len(text) > MaxURLBytes:
		return Destination{}, badURL("A URL has at most %d bytes; this one has %d.", MaxURLBytes, len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return Destination{}, badURL("A URL must be UTF-8 text without line breaks or other control characters.")
	}
	scheme, rest, err := cutScheme(text)
	if err != nil {
		return Destination{}, err
	}
	// Browsers end the host at a backslash too, and the host checked here must be the one they visit.
	end := strings.IndexAny(rest+"/", `/?#\`)
	at := strings.LastIndexByte(rest[:end], '@') + 1
	user, typedHost, tail := rest[:at], rest[at:end], rest[end:]

	var d Destination
	port := ""
	if colon := strings.LastIndexByte(typedHost, ':'); colon > strings.LastIndexByte(typedHost, ']') {
		typedHost, port = typedHost[:colon], typedHost[colon:]
		if d.Port, err = parsePort(scheme, port[1:]); err != nil {
			return Destination{}, err
		}
	}
	if d.Host, err = ParseHost(typedHost); err != nil {
		return Destination{}, err
	}
	if escape(typedHost) != typedHost || strings.Contains(typedHost, "%") {
		typedHost = d.Host
	}
	d.URL = scheme + "://" + escape(user) + typedHost + port + escape(tail)
	if len(d.URL) > MaxURLBytes {
		return Destination{}, badURL("A URL has at most %d bytes; once encoded, this one has %d.", MaxURLBytes, len(d.URL))
	}
	d.Path = strings.TrimLeft(tail[:strings.IndexAny(tail+"?", "?#")], `/\`)
	if decoded, err := url.PathUnescape(d.Path); err == nil {
		d.Path = decoded
	}
	return d, nil
}

// ParseHost returns a host name or address in the form in which hosts are compared. It reads one as browsers
// do: percent-encoding is decoded, and a host that ends in a number must be an IPv4 address, in any notation.
func ParseHost(typed string) (string, error) {
	if inner, ok := strings.CutPrefix(typed, "["); ok {
		if addr, err := netip.ParseAddr(strings.TrimSuffix(inner, "]")); err == nil && addr.Is6() && addr.Zone() == "" && strings.HasSuffix(inner, "]") {
			return "[" + addr.String() + "]", nil
		}
	}
	host, err := url.PathUnescape(typed)
	if err == nil && utf8.ValidString(host) { // what is not stays as it is, and is refused below
		host, err = hostProfile.ToASCII(host)
	}
	if err != nil || len(host) > 253 || !asciiHost.MatchString(host) {
		return "", badURL("%.80q is not a host name. A URL looks like https://example.com/page.", typed)
	}
	host = strings.TrimSuffix(host, ".")
	if !numberLabel.MatchString(host[strings.LastIndexByte(host, '.')+1:]) {
		return host, nil
	}
	address, err := whatwg.Parse("http://" + host)
	if err != nil {
		return "", badURL("%.80q ends in a number but is not an IP address, so no browser can open it.", typed)
	}
	return address.Hostname(), nil
}

func cutScheme(text string) (scheme, rest string, err error) {
	m := schemePrefix.FindStringSubmatch(text)
	if m == nil || hostAndPort.MatchString(text) {
		return "https", strings.TrimPrefix(text, "//"), nil
	}
	scheme = m[1]
	if !webScheme(scheme) {
		return "", "", badURL("Only http and https URLs can be shortened, not %.40q. The operator can allow accounts some other schemes.", m[0])
	}
	rest, ok := strings.CutPrefix(text[len(m[0]):], "//")
	if !ok {
		return "", "", badURL("Write two slashes after %q.", m[0])
	}
	return scheme, rest, nil
}

func parsePort(scheme, typed string) (string, error) {
	n, err := strconv.ParseUint(typed, 10, 16)
	secure := strings.EqualFold(scheme, "https")
	switch {
	case typed == "", secure && n == 443, !secure && n == 80:
		return "", nil
	case err != nil || n == 0:
		return "", badURL("%.20q is not a port number.", typed)
	}
	return strconv.FormatUint(n, 10), nil
}

// escape percent-encodes the bytes that cannot stand in a header's URL, and no others.
func escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return text
	}
	var out []byte
	for _, c := range []byte(text) {
		if c <= ' ' || c > '~' {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

func badURL(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidURL, format, args...).On("url")
}
