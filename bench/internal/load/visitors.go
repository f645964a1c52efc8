package load

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
)

// Visitors returns the headers of 20,011 made-up visitors. The number is prime, so that going round them
// and round a list of paths together pairs them ever anew. Each has an address of its own, as a proxy
// would report it, so the edge cannot get by with looking up the country of 127.0.0.1.
func Visitors() []http.Header {
	random := rand.New(rand.NewPCG(2, 2))
	languages := []string{"en-US,en;q=0.9", "en-GB,en;q=0.9", "de-DE,de;q=0.9,en;q=0.7", "es-419,es;q=0.9", "pt-BR,pt;q=0.9", "ja", "fr-FR,fr;q=0.9", "hi-IN,en;q=0.8"}
	visitors := make([]http.Header, 20_011)
	for i := range visitors {
		agent := userAgent(random)
		visitors[i] = http.Header{
			"User-Agent":                {agent},
			"Accept":                    {"text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"},
			"Accept-Encoding":           {"gzip, deflate, br, zstd"},
			"Accept-Language":           {languages[random.IntN(len(languages))]},
			"Priority":                  {"u=0, i"},
			"Sec-Fetch-Dest":            {"document"},
			"Sec-Fetch-Mode":            {"navigate"},
			"Sec-Fetch-Site":            {"cross-site"},
			"Sec-Fetch-User":            {"?1"},
			"Upgrade-Insecure-Requests": {"1"},
			"X-Forwarded-For":           {fmt.Sprintf("%d.%d.%d.%d", 11+random.IntN(89), random.IntN(256), random.IntN(256), 1+random.IntN(254))},
		}
		addClientHints(visitors[i], agent)
		if random.IntN(3) > 0 {
			visitors[i].Set("Referer", fmt.Sprintf("https://site%d.example/", random.IntN(500)))
		}
	}
	return visitors
}

// addClientHints adds the three headers that Chrome sends and other browsers do not.
func addClientHints(header http.Header, agent string) {
	_, version, chrome := strings.Cut(agent, "Chrome/")
	if !chrome {
		return
	}
	major, _, _ := strings.Cut(version, ".")
	mobile, platform := "?0", `"Windows"`
	if strings.Contains(agent, "Android") {
		mobile, platform = "?1", `"Android"`
	} else if strings.Contains(agent, "Macintosh") {
		platform = `"macOS"`
	}
	// Chrome writes these names in lower case.
	header["sec-ch-ua"] = []string{fmt.Sprintf(`"Chromium";v=%q, "Google Chrome";v=%[1]q, "Not?A_Brand";v="99"`, major)}
	header["sec-ch-ua-mobile"], header["sec-ch-ua-platform"] = []string{mobile}, []string{platform}
}

// userAgent draws one of some 3,000 user agents.
func userAgent(random *rand.Rand) string {
	const webKit = "AppleWebKit/537.36 (KHTML, like Gecko)"
	version, model := 110+random.IntN(30), random.IntN(100)
	switch kind := random.IntN(100); {
	case kind < 35:
		return fmt.Sprintf("Mozilla/5.0 (Linux; Android %d; SM-A%d) %s Chrome/%d.0.0.0 Mobile Safari/537.36", 11+model%5, 100+model, webKit, version)
	case kind < 60:
		return fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS %d_%d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/%[1]d.%[2]d Mobile/15E148 Safari/604.1", 15+version%4, model%8)
	case kind < 80:
		return fmt.Sprintf("Mozilla/5.0 (Windows NT 10.0; Win64; x64) %s Chrome/%d.0.%d.0 Safari/537.36", webKit, version, 6000+model%10)
	case kind < 90:
		return fmt.Sprintf("Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) %s Chrome/%d.0.0.0 Safari/537.36", webKit, version)
	case kind < 97:
		return fmt.Sprintf("Mozilla/5.0 (X11; Linux x86_64; rv:%d.0) Gecko/20100101 Firefox/%[1]d.0", version)
	}
	return fmt.Sprintf("Mozilla/5.0 (compatible; ExampleBot/%d.0; +https://bot.example/)", 1+model%3)
}

// Script is an endless series of requests: the nth has the nth path and the nth visitor, going round both lists.
type Script struct {
	Method   string
	Paths    []string
	Visitors []http.Header
	// Body, if any, is JSON.
	Body string
	// Status is that of every right answer.
	Status int
	// Close asks the server to close after each answer, so that every request comes on a new connection.
	Close bool
	// TLS is how Sweep connects to an https address.
	TLS *tls.Config
}

// start is a request up to its headers, which rest holds, with the body.
func (s *Script) start(path string) string { return s.Method + " " + path + " HTTP/1.1\r\n" }

func (s *Script) rest(host string, visitor http.Header) string {
	var text strings.Builder
	connection := "keep-alive"
	if s.Close {
		connection = "close"
	}
	fmt.Fprintf(&text, "Host: %s\r\nConnection: %s\r\n", host, connection)
	_ = visitor.Write(&text) // a Builder takes everything
	if s.Body != "" {
		fmt.Fprintf(&text, "Content-Type: application/json\r\nContent-Length: %d\r\n", len(s.Body))
	}
	return text.String() + "\r\n" + s.Body
}
