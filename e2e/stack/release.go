package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"waypost/deploy/local/tool"
)

// Release is an earlier version of Waypost, built from the repository's history.
type Release struct {
	// Source is its source tree, and Bin the folder of its programs.
	Source, Bin string
}

// BuildRelease builds a tag or a commit, once, into the user's cache folder. In a shallow clone or an unpacked archive,
// which lack that commit, it skips the test.
func BuildRelease(t testing.TB, revision string) Release {
	t.Helper()
	root, err := Root(t.Context())
	Must(t, err)
	if err := runIn(t.Context(), root, "git", "cat-file", "-e", revision+"^{commit}"); err != nil {
		t.Skipf("this needs a clone whose history has %s: %v", revision, err)
	}
	program, err := tool.Cached(t.Context(), "release-"+revision, "bin/waypost", func(ctx context.Context, dir string) error {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := runIn(ctx, root, "git", "archive", "--output", filepath.Join(dir, "source.tar"), revision); err != nil {
			return err
		}
		if err := runIn(ctx, dir, "tar", "-xf", "source.tar"); err != nil {
			return err
		}
		return runIn(ctx, dir, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", "bin/", "./cmd/...")
	})
	Must(t, err)
	bin := filepath.Dir(program)
	return Release{Source: filepath.Dir(bin), Bin: bin}
}

func runIn(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
