// Package secret makes ids and tokens, and derives keys from the --secret setting.
package secret

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"
)

// NewID returns 20 lower-case letters and digits that sort by the time they were made,
// which keeps index inserts together. An id is unique, not secret.
func NewID() string {
	var raw [13]byte
	binary.BigEndian.PutUint64(raw[:], uint64(time.Now().UnixMilli())<<20)
	low := raw[5]
	_, _ = rand.Read(raw[5:]) // never fails
	raw[5] = low | raw[5]&0x0f
	return strings.ToLower(base32.HexEncoding.EncodeToString(raw[:])[:20])
}

// NewToken returns 128 random bits behind a prefix that tells people and secret scanners what it opens.
func NewToken(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text())
}

// Hash is the stored form of a token. It is not keyed, so tokens outlive a change of secret.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Matches reports, in constant time, whether token is the one that hash was made from.
func Matches(token, hash string) bool {
	return subtle.ConstantTimeCompare([]byte(Hash(token)), []byte(hash)) == 1
}

// Key is the value of --secret. It prints as a placeholder, so it cannot reach a log.
type Key string

func (Key) String() string { return "[secret]" }

// Derive returns a key for one purpose; it reveals nothing about the keys of other purposes.
func (k Key) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}
