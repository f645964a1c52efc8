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

// describer turns spooled visits into clicks. It is for one goroutine.
type describer struct {
	classifier *Classifier
	cipher     cipher.Block
	block      [aes.BlockSize]byte
}

func newDescriber(classifier *Classifier, key secret.Key) (*describer, error) {
	block, err := aes.NewCipher(key.Derive("visitor")[:16])
	if err != nil {
		return nil, fmt.Errorf("keying the visitor hash: %w", err)
	}
	return &describer{classifier: classifier, cipher: block}, nil
}

// appendClick appends the click that payload holds. Its ids point into payload, which saves three allocations a click.
func (d *describer) appendClick(dst []click.Click, payload []byte) []click.Click {
	var v Visit
	if !v.Decode(payload) {
		return dst // cannot happen to a record whose checksum holds
	}
	linkID, workspace, domain, _ := v.Owner.Fields()
	agent, place := d.classifier.Agent(v.Agent), d.classifier.Place(v.Addr)
	return append(dst, click.Click{
		UnixMilli: v.UnixMilli, Workspace: inPlace(workspace), Link: inPlace(linkID), Domain: inPlace(domain),
		Visitor: d.visitor(&v, agent), Bot: agent.Bot, Rule: v.Rule, Variant: v.Variant,
		Browser: agent.Browser, System: agent.System, Device: agent.Device, Country: place.Country, City: place.City,
		Referrer: d.classifier.Referrer(v.Referrer), Language: d.classifier.Language(v.Language).Base,
	})
}

// visitor is the CBC-MAC of two blocks: the address, then the user agent and the UTC day.
// For messages of one length that is a keyed hash, at a tenth of the cost of HMAC.
func (d *describer) visitor(v *Visit, agent *Agent) uint64 {
	var second [aes.BlockSize]byte
	binary.LittleEndian.PutUint64(second[:], agent.Fingerprint)
	binary.LittleEndian.PutUint64(second[8:], uint64(v.UnixMilli/(24*time.Hour).Milliseconds()))
	d.block = v.Addr.As16()
	d.cipher.Encrypt(d.block[:], d.block[:])
	subtle.XORBytes(d.block[:], d.block[:], second[:])
	d.cipher.Encrypt(d.block[:], d.block[:])
	return binary.LittleEndian.Uint64(d.block[:])
}

func inPlace(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
