// Package clickid makes and reads the ids with which a destination's server reports conversions.
//
// An id holds all that statistics need of its click, so neither plane looks anything up. It is encrypted and
// authenticated with the installation's secret, and has nothing of the visitor's address or hash.
package clickid

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"waypost/shared/click"
	"waypost/shared/secret"
)

// An id is base64url of a version byte and a sealed record. The sealing's random nonce makes each id unique.
// The record is the time (6 bytes), the rule, the variant and the flags, then the link's id and each of
// click.VisitorDimensions, prefixed with its length. Ids live on in other people's databases, so this is a stored format.
const (
	version  = 1
	headSize = 9

	botFlag  = 1 << 0
	scanFlag = 1 << 1
)

// ErrInvalid is for any text that this installation did not issue.
var ErrInvalid = errors.New("not a click id of this installation")

// Codec is safe for concurrent use.
type Codec struct {
	box    secret.Box
	fields []click.Field
}

// New returns the codec of an installation.
func New(key secret.Key) Codec {
	fields := []click.Field{func(c *click.Click) *string { return &c.Link }}
	for _, d := range click.VisitorDimensions() {
		fields = append(fields, d.Field())
	}
	return Codec{key.Box("click id 1"), fields}
}

// Issue returns a new id for a click. It needs no escaping in a URL.
func (k Codec) Issue(c *click.Click) string {
	record := binary.LittleEndian.AppendUint64(make([]byte, 0, 128), uint64(c.UnixMilli))[:headSize]
	record[6], record[7] = c.Rule, c.Variant
	if c.Bot {
		record[8] |= botFlag
	}
	if c.QR {
		record[8] |= scanFlag
	}
	for _, field := range k.fields {
		text := *field(c)
		if text == click.Unknown || len(text) > math.MaxUint8 {
			text = ""
		}
		record = append(append(record, byte(len(text))), text...)
	}
	return base64.RawURLEncoding.EncodeToString(append([]byte{version}, k.box.Seal(record)...))
}

// Read returns the click of an id, without its workspace, its domain and its visitor.
func (k Codec) Read(id string) (c click.Click, _ error) {
	raw, err := base64.RawURLEncoding.DecodeString(id)
	// The decoder skips line breaks and spare bits, and a second spelling of an id would count a second time.
	if err != nil || len(raw) == 0 || raw[0] != version || base64.RawURLEncoding.EncodeToString(raw) != id {
		return c, ErrInvalid
	}
	record, err := k.box.Open(raw[1:])
	if err != nil || len(record) < headSize {
		return c, ErrInvalid
	}
	c.UnixMilli = int64(binary.LittleEndian.Uint64(record) & (1<<48 - 1))
	c.Rule, c.Variant, c.Bot, c.QR = record[6], record[7], record[8]&botFlag != 0, record[8]&scanFlag != 0
	rest := record[headSize:]
	for _, field := range k.fields {
		var text string
		if len(rest) > 0 && len(rest) > int(rest[0]) { // an id from before a dimension was added ends early
			end := 1 + int(rest[0])
			text, rest = string(rest[1:end]), rest[end:]
		}
		*field(&c) = cmp.Or(text, click.Unknown)
	}
	return c, nil
}
