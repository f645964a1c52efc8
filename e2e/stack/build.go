package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Root returns the top folder of the source tree.
func Root(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Module.Dir}}", "waypost/e2e/stack").Output()
	if err != nil {
		return "", fmt.Errorf("finding the source tree: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Build brings the three programs up to date, and returns their folder.
// The packages of one test run share it, so the programs are linked once.
func Build(ctx context.Context) (bin string, err error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	bin = filepath.Join(root, "bin", "test")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(bin, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-w", "-o", bin+string(filepath.Separator), "./cmd/...")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w\n%s", err, out)
	}
	return bin, nil
}
