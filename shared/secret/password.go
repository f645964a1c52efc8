package secret

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"

	"waypost/shared/fault"
)

// Argon2id costs, at OWASP's recommended minimum. They are written into each hash, so they can rise.
const (
	argonKiB    = 19 * 1024
	argonPasses = 2
	argonHeader = "$argon2id$v=19$m=%d,t=%d,p=1"

	longestQueue = 64
	longestWait  = 3 * time.Second
)

// Passwords hashes and checks passwords a few at a time, so a flood of attempts takes bounded memory.
type Passwords struct {
	waiting, running chan struct{}
}

// NewPasswords returns a hasher that runs at most parallel hashes at once.
func NewPasswords(parallel int) *Passwords {
	return &Passwords{waiting: make(chan struct{}, longestQueue), running: make(chan struct{}, parallel)}
}

// Hash returns the password's Argon2id hash in the PHC string format.
func (p *Passwords) Hash(ctx context.Context, password string) (string, error) {
	salt := rand.Text()
	sum, err := p.stretch(ctx, password, []byte(salt), argonKiB, argonPasses)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(argonHeader+"$%s$%s", argonKiB, argonPasses, base64.RawStdEncoding.EncodeToString([]byte(salt)), sum), nil
}

// Check reports whether password matches hash. An empty hash matches nothing and
// takes as long as a real one, so a caller need not reveal that an account is unknown.
func (p *Passwords) Check(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := p.Hash(ctx, password)
		return false, err
	}
	var kib, passes uint32
	parts := strings.Split(hash, "$")
	if _, err := fmt.Sscanf(hash, argonHeader, &kib, &passes); err != nil || !IsPasswordHash(hash) {
		return false, fmt.Errorf("checking a password: the stored hash is not Argon2id version 19 with known costs")
	}
	salt, err := base64.RawStdEncoding.DecodeString(parts[4])
	if err != nil {
		return false, fmt.Errorf("reading a password's salt: %w", err)
	}
	sum, err := p.stretch(ctx, password, salt, kib, passes)
	return err == nil && subtle.ConstantTimeCompare([]byte(sum), []byte(parts[5])) == 1, err
}

// IsPasswordHash reports whether hash is one that Check can use. It bounds the costs,
// because an imported link brings its own hash.
func IsPasswordHash(hash string) bool {
	var kib, passes uint32
	_, err := fmt.Sscanf(hash, argonHeader, &kib, &passes)
	return err == nil && strings.Count(hash, "$") == 5 && len(hash) <= 200 &&
		kib <= 2*argonKiB && passes >= 1 && passes <= 2*argonPasses
}

func (p *Passwords) stretch(ctx context.Context, password string, salt []byte, kib, passes uint32) (string, error) {
	select {
	case p.waiting <- struct{}{}:
		defer func() { <-p.waiting }()
	default:
		return "", fault.Limited(time.Second)
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	select {
	case p.running <- struct{}{}:
		defer func() { <-p.running }()
	case <-ctx.Done():
		return "", fault.Limited(time.Second)
	}
	return base64.RawStdEncoding.EncodeToString(argon2.IDKey([]byte(password), salt, passes, kib, 1, 32)), nil
}
