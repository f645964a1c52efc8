package secret

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// KeyInFolder returns the secret that is stored in a data folder, and generates it on first use.
func KeyInFolder(dir string) (Key, error) {
	path := filepath.Join(dir, "secret")
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(kept) == 0) { // empty after a power cut during the first start
		kept = []byte(rand.Text() + rand.Text() + "\n")
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = os.WriteFile(path, kept, 0o600)
		}
	}
	if err != nil {
		return "", fmt.Errorf("--data-dir: keeping the secret: %w", err)
	}
	return Key(strings.TrimSpace(string(kept))), nil
}
