// Package sealed lets a browser carry the state of a login from one request to the next, at any control.
// The browser can neither read nor change it.
package sealed

import (
	"encoding/base64"
	"encoding/json"
	"time"

	"waypost/control/internal/config"
)

// Life is how long a sealed value can be opened.
const Life = 10 * time.Minute

// Box seals the values of one purpose. T must encode as JSON.
type Box[T any] struct {
	settings *config.Settings
	purpose  string
}

// NewBox returns the box for a purpose. No other opens what it seals.
func NewBox[T any](settings *config.Settings, purpose string) Box[T] {
	return Box[T]{settings, purpose}
}

type envelope[T any] struct {
	Value     T         `json:"value"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Seal returns the value as text that fits a cookie.
func (b Box[T]) Seal(value T) string {
	plain, _ := json.Marshal(envelope[T]{value, b.settings.Now().Add(Life)}) // T encodes
	return base64.RawURLEncoding.EncodeToString(b.settings.Secret.Box(b.purpose).Seal(plain))
}

// Open returns the value, unless the text is not from Seal or has expired.
func (b Box[T]) Open(text string) (value T, ok bool) {
	encrypted, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return value, false
	}
	var e envelope[T]
	plain, err := b.settings.Secret.Box(b.purpose).Open(encrypted)
	if err != nil || json.Unmarshal(plain, &e) != nil || !b.settings.Now().Before(e.ExpiresAt) {
		return value, false
	}
	return e.Value, true
}
