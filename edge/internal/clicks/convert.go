package clicks

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"time"
	"unsafe"

	"waypost/shared/click"
	"waypost/shared/secret"
)

// converter turns spooled visits into clicks. It is for one goroutine.
type converter struct {
	classifier *Classifier
	cipher     cipher.Block
	block      [aes.BlockSize]byte
}

func newConverter(classifier *Classifier, key secret.Key) (*converter, error) {
	block, err := aes.NewCipher(key.Derive("visitor")[:16])
	if err != nil {
		return nil, fmt.Errorf("keying the visitor hash: %w", err)
	}
	return &converter{classifier: classifier, cipher: block}, nil
}

// appendClick appends the click that payload holds. Its ids point into payload, which saves three allocations a click.
func (c *converter) appendClick(dst []click.Click, payload []byte) []click.Click {
	var v Visit
	if !v.Decode(payload) {
		return dst // cannot happen to a record whose checksum holds
	}
	linkID, workspace, domain, _ := v.Owner.Fields()
	agent, place := c.classifier.Agent(v.Agent), c.classifier.Place(v.Addr)
	return append(dst, click.Click{
		UnixMilli: v.UnixMilli, Workspace: unsafeString(workspace), Link: unsafeString(linkID), Domain: unsafeString(domain),
		Visitor: c.visitor(&v, agent), Bot: agent.Bot, Rule: v.Rule, Variant: v.Variant,
		Browser: agent.Browser, System: agent.System, Device: agent.Device, Country: place.Country, City: place.City,
		Referrer: c.classifier.Referrer(v.Referrer), Language: c.classifier.Language(v.Language).Base,
	})
}

// visitor is the CBC-MAC of two blocks: the address, then the user agent and the UTC day.
// For messages of one length that is a keyed hash, at a tenth of the cost of HMAC.
func (c *converter) visitor(v *Visit, agent *Agent) uint64 {
	var second [aes.BlockSize]byte
	binary.LittleEndian.PutUint64(second[:], agent.Fingerprint)
	binary.LittleEndian.PutUint64(second[8:], uint64(v.UnixMilli/(24*time.Hour).Milliseconds()))
	c.block = v.Addr.As16()
	c.cipher.Encrypt(c.block[:], c.block[:])
	subtle.XORBytes(c.block[:], c.block[:], second[:])
	c.cipher.Encrypt(c.block[:], c.block[:])
	return binary.LittleEndian.Uint64(c.block[:])
}

func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
