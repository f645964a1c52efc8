package tool_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"waypost/deploy/local/tool"
)

func emptyCache(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
}

func writeProgram(dir, content string) error {
	return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "program"), []byte(content), 0o644))
}

func TestCallersAtOnceShareOneInstallation(t *testing.T) {
	emptyCache(t)
	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			_, err := tool.Cached(t.Context(), "thing", "program", func(_ context.Context, dir string) error {
				fills.Add(1)
				return writeProgram(dir, "whole")
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if fills.Load() != 1 {
		t.Errorf("installed %d times", fills.Load())
	}
}

func TestAnInstallationThatWasCutShortIsDoneAgain(t *testing.T) {
	emptyCache(t)
	_, err := tool.Cached(t.Context(), "thing", "program", func(_ context.Context, dir string) error {
		return errors.Join(writeProgram(dir, "half"), context.Canceled)
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the first attempt gave %v", err)
	}
	path, err := tool.Cached(t.Context(), "thing", "program", func(_ context.Context, dir string) error {
		return writeProgram(dir, "whole")
	})
	if content, _ := os.ReadFile(path); err != nil || string(content) != "whole" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestAToolThatCannotBeHadSaysHowToGetIt(t *testing.T) {
	emptyCache(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv(tool.FetchVariable, "")
	cases := []struct {
		tool   tool.Tool
		advice string
	}{
		{tool.Mongod(), "micromamba"},
		{tool.ClickHouse(), "npm"},
		{tool.Promtool(), "apt install prometheus"},
	}
	for _, c := range cases {
		_, err := c.tool.Path(t.Context())
		if !errors.Is(err, tool.ErrMissing) || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("%s: got %v, want it missing, with %q", c.tool.Name, err, c.advice)
		}
	}
}
