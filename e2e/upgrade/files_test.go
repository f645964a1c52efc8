package upgrade

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

func writeLines[T any](t *testing.T, file string, values []T) {
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	lines.SetEscapeHTML(false)
	for _, value := range values {
		stack.Must(t, lines.Encode(value))
	}
	stack.Must(t, os.WriteFile(file, text.Bytes(), 0o644))
}

func readLines[T any](t *testing.T, file string) (values []T) {
	text, err := os.ReadFile(file)
	stack.Must(t, err)
	for line := range bytes.Lines(text) {
		var value T
		stack.Must(t, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	if len(values) == 0 {
		t.Fatalf("%s is empty", file)
	}
	return values
}

func pack(t *testing.T, dir, file string) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	stack.Must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), compressor.Close()))
	stack.Must(t, os.WriteFile(file, packed.Bytes(), 0o644))
}

func unpack(t *testing.T, file, dir string) {
	stack.Must(t, os.MkdirAll(dir, 0o700))
	enginetest.Output(t, exec.Command("tar", "-xzf", file, "-C", dir))
}
