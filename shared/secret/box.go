package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"fmt"
)

// Box encrypts and authenticates values with AES-GCM.
type Box struct{ aead cipher.AEAD }

// Box returns the box for one purpose. No other purpose's box opens what it seals.
func (k Key) Box(purpose string) Box {
	// Neither call fails for a key of 32 bytes.
	block, _ := aes.NewCipher(k.Derive(purpose))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return Box{aead}
}

// Seal returns the value encrypted.
func (b Box) Seal(value []byte) []byte { return b.aead.Seal(nil, nil, value, nil) }

// Open returns the value that Seal was given.
func (b Box) Open(sealed []byte) ([]byte, error) {
	value, err := b.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, fmt.Errorf("opening a sealed value: %w", err)
	}
	return value, nil
}
