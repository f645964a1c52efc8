package stack

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"waypost/deploy/local/enginetest"
)

// patience is how long a test waits for a condition. It is generous, because the machine may be busy.
const patience = 45 * time.Second

var built = sync.OnceValues(func() (string, error) { return Build(context.Background()) })

// Each runs test on a new stack of each set-up.
func Each(t *testing.T, o Options, test func(*testing.T, *Stack)) {
	t.Helper()
	for _, o.Setup = range []Setup{Standalone, Cluster} {
		t.Run(string(o.Setup), func(t *testing.T) { test(t, Start(t, o)) })
	}
}

// Start launches a stack that ends with the test. If the test fails, the servers' last lines are shown.
func Start(t testing.TB, o Options) *Stack {
	t.Helper()
	if o.Bin == "" {
		o.Bin = Bin(t)
	}
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	if o.Setup == Cluster {
		for url, isolated := range map[*string]func(testing.TB) string{
			&o.MongoURL: enginetest.MongoURL, &o.RedisURL: enginetest.RedisURL, &o.ClickHouseURL: enginetest.ClickHouseURL,
		} {
			if *url == "" {
				*url = isolated(t)
			}
		}
	}
	s, err := Launch(t.Context(), o)
	t.Cleanup(func() {
		Must(t, s.Kill())
		for _, server := range s.servers() {
			if _, report, raced := strings.Cut(server.Output(), "WARNING: DATA RACE"); raced {
				t.Errorf("%s has a data race:%.8000s", server.Name, report)
			}
			if t.Failed() {
				t.Logf("the end of %s's output:\n%s", server.Name, server.tail())
			}
		}
	})
	Must(t, err)
	return s
}

// Bin returns the folder of the built programs.
func Bin(t testing.TB) string {
	t.Helper()
	bin, err := built()
	Must(t, err)
	return bin
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs one of the programs to its end, with env added to its environment. A whole path names a program of another build.
func Run(t testing.TB, env []string, program string, args ...string) Result {
	t.Helper()
	path := program
	if !filepath.IsAbs(path) {
		path = filepath.Join(Bin(t), program)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(cleanEnvironment(), env...), t.TempDir(), &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check returns nil, and ends the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", patience, err)
		}
		time.Sleep(25 * time.Millisecond)
	}
}
