package classify

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"net/netip"

	"waypost/shared/click"
	"waypost/shared/secret"
)

// How much of each header counts. Real ones are shorter, or have what matters at their start.
const (
	MaxAgent    = 512
	MaxReferrer = 280
	MaxLanguage = 64
)

// Converter fills in what a click says about its visitor. It is for one goroutine.
type Converter struct {
	classifier *Classifier
	cipher     cipher.Block
	block      [aes.BlockSize]byte
}

// NewConverter returns a converter whose visitor hashes are keyed by the installation's secret.
func NewConverter(classifier *Classifier, key secret.Key) (*Converter, error) {
	block, err := aes.NewCipher(key.Derive("visitor")[:16])
	if err != nil {
		return nil, fmt.Errorf("keying the visitor hash: %w", err)
	}
	return &Converter{classifier: classifier, cipher: block}, nil
}

// Fill sets the visitor and the visitor's dimensions of a click that has its time. It keeps none of the bytes.
func (c *Converter) Fill(k *click.Click, addr netip.Addr, userAgent, referrer, language []byte) {
	k.Visitor = c.visitor(addr, c.classifier.Describe(k, addr, userAgent, referrer, language), k.UnixMilli)
}

// visitor is the CBC-MAC of two blocks: the address, then the user agent and the UTC day.
// For messages of one length that is a keyed hash, at a tenth of the cost of HMAC.
func (c *Converter) visitor(addr netip.Addr, agent *Agent, unixMilli int64) uint64 {
	var second [aes.BlockSize]byte
	binary.LittleEndian.PutUint64(second[:], agent.Fingerprint)
	binary.LittleEndian.PutUint64(second[8:], uint64(unixMilli/click.DayMillis))
	c.block = addr.As16()
	c.cipher.Encrypt(c.block[:], c.block[:])
	subtle.XORBytes(c.block[:], c.block[:], second[:])
	c.cipher.Encrypt(c.block[:], c.block[:])
	return binary.LittleEndian.Uint64(c.block[:])
}
