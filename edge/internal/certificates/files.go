package certificates

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const checkFilesEvery = time.Second

// Files is the operator's own certificate.
type Files struct {
	chainPath, keyPath string
	log                *slog.Logger
	current            atomic.Pointer[tls.Certificate]
	// chain is the file that current was read from. It is compared whole, since a new file may keep its time and size.
	chain []byte
}

// OpenFiles reads a chain and its key, both in PEM.
func OpenFiles(chainPath, keyPath string, log *slog.Logger) (*Files, error) {
	f := &Files{chainPath: chainPath, keyPath: keyPath, log: log}
	return f, f.read()
}

func (f *Files) covers(host string) bool {
	return f != nil && f.current.Load().Leaf.VerifyHostname(host) == nil
}

// run follows the files. While they are unreadable or do not match, as in the middle of a renewal, the last good pair serves.
func (f *Files) run(ctx context.Context) {
	warnings := rate.Sometimes{Interval: time.Minute}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkFilesEvery):
		}
		if err := f.read(); err != nil {
			warnings.Do(func() { f.log.Warn("serving the previous certificate", "error", err) })
		}
	}
}

func (f *Files) read() error {
	chain, err := os.ReadFile(f.chainPath)
	if err != nil {
		return fmt.Errorf("--tls-cert: %w", err)
	}
	if f.chain != nil && bytes.Equal(chain, f.chain) {
		return nil
	}
	key, err := os.ReadFile(f.keyPath)
	if err != nil {
		return fmt.Errorf("--tls-key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key are not a certificate and its key in PEM: %w", err)
	}
	f.chain = chain
	f.current.Store(&pair)
	f.log.Info("read the certificate", "file", f.chainPath, "expires", pair.Leaf.NotAfter)
	return nil
}
