package store

import (
	"context"
	"time"
)

// Answers keeps control's answers to forms for some minutes, so that a form that arrives twice acts once.
// Its keys and values are control's to encode, and a value may be empty.
// Imports also take turns by a key in it.
type Answers interface {
	// Add stores the value, or returns ErrExists if the key has one.
	Add(ctx context.Context, key string, value []byte, life time.Duration) error
	// Put stores the value in place of any other.
	Put(ctx context.Context, key string, value []byte, life time.Duration) error
	// Get returns the value, or ErrNotFound.
	Get(ctx context.Context, key string) ([]byte, error)
	Delete(ctx context.Context, key string) error
}
