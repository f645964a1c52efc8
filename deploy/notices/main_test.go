package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "license.go"), []byte("package license"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := write(io.Discard, map[string]work{"example.com/bare v1.0.0": {dir, map[string]bool{dir: true}}})
	if err == nil || !strings.Contains(err.Error(), "example.com/bare v1.0.0 has no licence") {
		t.Errorf("got %v", err)
	}
}
