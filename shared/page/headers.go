package page

// Header is one response header.
type Header struct{ Name, Value string }

// Policy says what a page may do beyond the strictest Content-Security-Policy.
type Policy int

const (
	// Strict pages cannot be framed, and their forms stay on this site.
	Strict Policy = iota
	// Embeddable pages may stand in a frame of any site.
	Embeddable
	// Outbound pages have a form whose answer redirects to another site. Browsers apply form-action
	// to every hop of that redirect, which may end in an app's own scheme, so the directive is left out.
	Outbound
)

// Headers returns the headers to send with a page, its content type among them.
func Headers(policy Policy) []Header {
	csp := "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'"
	if policy != Outbound {
		csp += "; form-action 'self'"
	}
	if policy != Embeddable {
		csp += "; frame-ancestors 'none'"
	}
	return []Header{
		{"Content-Type", "text/html; charset=utf-8"},
		{"Content-Security-Policy", csp},
		{"Cache-Control", "private, no-store"},
		{"X-Content-Type-Options", "nosniff"},
		// Some paths hold tokens, so no path is ever a referrer. "no-referrer" would also blank the
		// Origin header, which the guard against cross-site posts relies on over plain HTTP.
		{"Referrer-Policy", "strict-origin"},
		{"Permissions-Policy", "camera=(), geolocation=(), microphone=()"},
	}
}
