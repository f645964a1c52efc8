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
	// nameBytes is the size of what the live store keeps for a voter or a key.
	nameBytes = 15
)

// keys makes and checks what tells voters apart. A cookie is one AES block of a random id and a
// fixed tag, which signs it for a tenth of what an HMAC costs. The store sees neither cookies nor
// addresses, only names made from them, which differ from poll to poll.
type keys struct {
	cookies, names cipher.Block
	hashes         []byte
	attributes     string
}

// scratch is room for one request's blocks, which would otherwise be allocated.
type scratch struct {
	cookie, block [aes.BlockSize]byte
	text          [160]byte
}

func newKeys(from secret.Key, https bool) (*keys, error) {
	cookies, cookiesErr := aes.NewCipher(from.Derive("voter cookies"))
	names, namesErr := aes.NewCipher(from.Derive("voter names"))
	k := &keys{cookies: cookies, names: names, hashes: from.Derive("voter hashes"), attributes: "; HttpOnly; SameSite=Lax"}
	if https { // only then can a ballot in another site's frame have a cookie
		k.attributes = "; HttpOnly; Secure; SameSite=None; Partitioned"
	}
	return k, errors.Join(cookiesErr, namesErr)
}

// CrossSite reports whether a browser says that another site made it send the request.
func CrossSite(ctx *fasthttp.RequestCtx) bool {
	return string(ctx.Request.Header.Peek("Sec-Fetch-Site")) == "cross-site"
}

// browser returns the name of the browser whose cookie the request has, or "". Another site cannot vote with the cookie.
func (k *keys) browser(ctx *fasthttp.RequestCtx, pollID string, s *scratch) string {
	cookie := ctx.Request.Header.Cookie(voterCookie)
	if len(cookie) != base64.RawURLEncoding.EncodedLen(aes.BlockSize) || (ctx.IsPost() && CrossSite(ctx)) {
		return ""
	}
	if _, err := base64.RawURLEncoding.Decode(s.cookie[:], cookie); err != nil {
		return ""
	}
	if k.cookies.Decrypt(s.block[:], s.cookie[:]); string(s.block[idBytes:]) != cookieTag {
		return ""
	}
	return k.name(pollID, s)
}

// newBrowser returns the name of a browser never seen before, and leaves its cookie in s.
func (k *keys) newBrowser(pollID string, s *scratch) string {
	//nolint:gosec // An id need only be unique: it is never shown, and the cipher makes the cookie unguessable.
	high, low := rand.Uint64(), rand.Uint64()
	binary.LittleEndian.PutUint64(s.block[:], high)
	binary.LittleEndian.PutUint64(s.block[8:], low)
	copy(s.block[idBytes:], cookieTag)
	k.cookies.Encrypt(s.cookie[:], s.block[:])
	return k.name(pollID, s)
}

// name turns the id in s.block into the browser's name in one poll.
func (k *keys) name(pollID string, s *scratch) string {
	copy(s.block[idBytes:], pollID)
	k.names.Encrypt(s.block[:], s.block[:])
	return string(base64.RawURLEncoding.AppendEncode(s.text[:0], s.block[:nameBytes]))
}

func (k *keys) setVoterCookie(ctx *fasthttp.RequestCtx, s *scratch) {
	line := base64.RawURLEncoding.AppendEncode(append(s.text[:0], voterCookie+"="...), s.cookie[:])
	line = append(append(line, "; Max-Age=31536000; Path=/"...), k.attributes...)
	ctx.Response.Header.SetCanonical([]byte(fasthttp.HeaderSetCookie), line)
}

func (k *keys) address(pollID string, addr netip.Addr) string {
	return k.hash("address " + pollID + " " + peer.Subscriber(addr))
}

func (k *keys) receipt(pollID string) string { return k.hash("receipt " + pollID) }

func (k *keys) setReceiptCookie(ctx *fasthttp.RequestCtx, pollID string) {
	ctx.Response.Header.Add(fasthttp.HeaderSetCookie, receiptCookie+pollID+"="+k.receipt(pollID)+"; Max-Age=2592000; Path=/"+k.attributes)
}

func (k *keys) hasReceipt(ctx *fasthttp.RequestCtx, pollID string) bool {
	receipt := []byte(k.receipt(pollID))
	return hmac.Equal(ctx.QueryArgs().Peek("receipt"), receipt) || hmac.Equal(ctx.Request.Header.Cookie(receiptCookie+pollID), receipt)
}

func (k *keys) hash(text string) string {
	mac := hmac.New(sha256.New, k.hashes)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:nameBytes])
}

// shortKey is the stored form of an idempotency key or an invite. It is not keyed, so it outlives a change of secret.
func shortKey(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:nameBytes])
}
