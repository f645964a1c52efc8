package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"fmt"

	"waypost/shared/secret"
)

// AccountKey returns the key of the installation's ACME account. It follows from the secret, so it is
// stored nowhere, and any edge can answer a challenge without knowing of the order.
func AccountKey(key secret.Key) (*ecdsa.PrivateKey, error) {
	private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), key.Derive("acme account"))
	if err != nil { // for one secret in four billion
		return nil, fmt.Errorf("--secret: no ACME account key follows from it, so choose another: %w", err)
	}
	return private, nil
}
