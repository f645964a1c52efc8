// Package certificate is what both planes know of automatic TLS certificates: control orders them, and edges serve them.
package certificate

import (
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"time"

	"waypost/shared/secret"
)

const keyPurpose = "certificate key"

// Certificate is the certificate of one host, and the state of its next order.
type Certificate struct {
	Host string `json:"host"`
	// Chain is PEM, and SealedKey is its private key, encrypted with the secret. Both are empty until an order succeeds.
	Chain     string    `json:"chain,omitempty"`
	SealedKey []byte    `json:"sealed_key,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`

	// DueAt is when the next order begins. During an order it is when another control may take over.
	DueAt time.Time `json:"due_at"`
	// Attempt names the order under way.
	Attempt string `json:"attempt,omitempty"`
	// OrderedWith is a hash of the authority and the secret of the last order.
	OrderedWith string `json:"ordered_with,omitempty"`

	// These three are empty after an order that succeeded. Rejections counts the failures that authorities ration.
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
	Rejections   int       `json:"rejections,omitempty"`
}

// Seal returns the host's Certificate for a chain in DER and its private key. It refuses a chain that cannot serve the host.
func Seal(host string, chain [][]byte, private *ecdsa.PrivateKey, key secret.Key) (Certificate, error) {
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return Certificate{}, err
	}
	c := Certificate{Host: host, SealedKey: key.Box(keyPurpose).Seal(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))}
	for _, link := range chain {
		c.Chain += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: link}))
	}
	pair, err := c.Open(key)
	if err != nil {
		return Certificate{}, err
	}
	c.ExpiresAt = pair.Leaf.NotAfter
	return c, nil
}

// Open returns the chain with its decrypted key.
func (c Certificate) Open(key secret.Key) (*tls.Certificate, error) {
	private, err := key.Box(keyPurpose).Open(c.SealedKey)
	if err != nil {
		return nil, fmt.Errorf("the key of %s was encrypted with another --secret: %w", c.Host, err)
	}
	pair, err := tls.X509KeyPair([]byte(c.Chain), private)
	if err == nil {
		err = pair.Leaf.VerifyHostname(c.Host)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the certificate of %s: %w", c.Host, err)
	}
	return &pair, nil
}
