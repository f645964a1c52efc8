package certificates

import (
	"bytes"
	"strings"

	"github.com/valyala/fasthttp"
)

// challengePath hides no link, since no key starts with a dot.
const challengePath = "/.well-known/acme-challenge/"

// AnswerChallenge answers an ACME HTTP challenge for one of this service's hosts, and reports whether the request was one.
// The answer holds for the installation's own account alone, so it can be given for any token.
func (s Source) AnswerChallenge(ctx *fasthttp.RequestCtx) bool {
	token, ok := bytes.CutPrefix(ctx.Path(), []byte(challengePath))
	if !ok || s.Ordered == nil || len(token) == 0 || bytes.ContainsFunc(token, outsideBase64URL) {
		return false
	}
	if host, _, _ := strings.Cut(string(ctx.Host()), ":"); !s.Ordered.serves(host) {
		return false
	}
	ctx.SuccessString("text/plain", string(token)+"."+s.Ordered.thumbprint)
	return true
}

func outsideBase64URL(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
}
