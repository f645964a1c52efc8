package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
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
// The packages of one test run share it, so the programs are linked once. A test with the race detector gets programs with it.
func Build(ctx context.Context) (bin string, err error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	bin, args := filepath.Join(root, "bin", "test"), []string{"build", "-ldflags=-w"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		bin, args = filepath.Join(root, "bin", "race"), append(args, "-race")
	}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(bin, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	build := exec.CommandContext(ctx, "go", append(args, "-o", bin+string(filepath.Separator), "./cmd/...")...)
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w\n%s", err, out)
	}
	return bin, nil
}
