package voting

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net/netip"

	"github.com/valyala/fasthttp"

	"waypost/shared/peer"
	"waypost/shared/poll"
	"waypost/shared/secret"
)

const (
	voterCookie   = "waypost_voter"
	receiptCookie = "waypost_voted_"
	// cookieTag fills the cookie's block after the browser's random id. Its last byte is the format's version.
	cookieTag = "voter:1"
	idBytes   = aes.BlockSize - poll.IDLength
	// nameBytes is the size of a voter id or a hashed idempotency key in the live store.
	nameBytes = 15
)

// signer makes and verifies cookies, receipts and voter ids. A voter cookie is one AES block of a random id
// and a fixed tag, which authenticates it for a tenth of the cost of an HMAC. The store never sees cookies or
// addresses, only voter ids derived from them, which differ from poll to poll outside a room.
type signer struct {
	cookies, names cipher.Block
	hashes         []byte
	attributes     string
}

// scratch holds one request's buffers, to avoid allocations.
type scratch struct {
	cookie, block [aes.BlockSize]byte
	text          [160]byte
}

func newSigner(from secret.Key, https bool) (*signer, error) {
	cookies, cookiesErr := aes.NewCipher(from.Derive("voter cookies"))
	names, namesErr := aes.NewCipher(from.Derive("voter names"))
	sg := &signer{cookies: cookies, names: names, hashes: from.Derive("voter hashes"), attributes: "; HttpOnly; SameSite=Lax"}
	if https { // only then can a ballot in another site's frame have a cookie
		sg.attributes = "; HttpOnly; Secure; SameSite=None; Partitioned"
	}
	return sg, errors.Join(cookiesErr, namesErr)
}

// CrossSite reports whether a browser says that another site made it send the request.
func CrossSite(ctx *fasthttp.RequestCtx) bool {
	return string(ctx.Request.Header.Peek("Sec-Fetch-Site")) == "cross-site"
}

// scopeOf returns the text from which a poll's voter ids are derived. A room's polls share it, so that scores add up.
func scopeOf(p *poll.Poll) string {
	if p.Room == "" {
		return p.ID
	}
	return "/" + hashToken(p.Room)[:poll.IDLength-1]
}

// browser returns the voter id for the request's cookie, or "". It ignores the cookie of a cross-site POST.
func (sg *signer) browser(ctx *fasthttp.RequestCtx, scope string, s *scratch) string {
	cookie := ctx.Request.Header.Cookie(voterCookie)
	if len(cookie) != base64.RawURLEncoding.EncodedLen(aes.BlockSize) || (ctx.IsPost() && CrossSite(ctx)) {
		return ""
	}
	if _, err := base64.RawURLEncoding.Decode(s.cookie[:], cookie); err != nil {
		return ""
	}
	if sg.cookies.Decrypt(s.block[:], s.cookie[:]); string(s.block[idBytes:]) != cookieTag {
		return ""
	}
	return sg.voterID(scope, s)
}

// newBrowser returns the voter id of a new browser, and leaves its cookie in s.
func (sg *signer) newBrowser(scope string, s *scratch) string {
	// An id need only be unique: it is never shown, and the cipher makes the cookie unguessable.
	high, low := rand.Uint64(), rand.Uint64()
	binary.LittleEndian.PutUint64(s.block[:], high)
	binary.LittleEndian.PutUint64(s.block[8:], low)
	copy(s.block[idBytes:], cookieTag)
	sg.cookies.Encrypt(s.cookie[:], s.block[:])
	return sg.voterID(scope, s)
}

// voterID derives the browser's voter id in one scope from the random id in s.block.
func (sg *signer) voterID(scope string, s *scratch) string {
	copy(s.block[idBytes:], scope)
	sg.names.Encrypt(s.block[:], s.block[:])
	return string(base64.RawURLEncoding.AppendEncode(s.text[:0], s.block[:nameBytes]))
}

func (sg *signer) setVoterCookie(ctx *fasthttp.RequestCtx, s *scratch) {
	line := base64.RawURLEncoding.AppendEncode(append(s.text[:0], voterCookie+"="...), s.cookie[:])
	line = append(append(line, "; Max-Age=31536000; Path=/"...), sg.attributes...)
	ctx.Response.Header.SetCanonical([]byte(fasthttp.HeaderSetCookie), line)
}

func (sg *signer) address(scope string, addr netip.Addr) string {
	return sg.hash("address " + scope + " " + peer.Subscriber(addr))
}

func (sg *signer) receipt(p *poll.Poll) string { return sg.hash("receipt " + p.TallyID()) }

func (sg *signer) setReceiptCookie(ctx *fasthttp.RequestCtx, p *poll.Poll) {
	ctx.Response.Header.Add(fasthttp.HeaderSetCookie, receiptCookie+p.ID+"="+sg.receipt(p)+"; Max-Age=2592000; Path=/"+sg.attributes)
}

func (sg *signer) hasReceipt(ctx *fasthttp.RequestCtx, p *poll.Poll) bool {
	receipt := []byte(sg.receipt(p))
	return hmac.Equal(ctx.QueryArgs().Peek("receipt"), receipt) || hmac.Equal(ctx.Request.Header.Cookie(receiptCookie+p.ID), receipt)
}

func (sg *signer) hash(text string) string {
	mac := hmac.New(sha256.New, sg.hashes)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:nameBytes])
}

// hashToken returns the stored form of an idempotency key or an invite. It uses no secret, so it survives a change of --secret.
func hashToken(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:nameBytes])
}
