package faults

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"waypost/e2e/stack"
)

// mountSmallDisk returns an empty file system, or skips the test where it may not mount one.
func mountSmallDisk(t *testing.T) string {
	dir := t.TempDir()
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", dir).CombinedOutput(); err != nil {
		t.Skipf("filling a disk needs the right to mount a tmpfs: %v: %s", err, out)
	}
	t.Cleanup(func() { stack.Must(t, exec.Command("umount", dir).Run()) })
	return dir
}

// overflow visits the hot link with the largest clicks there are, until the edge has had to drop some.
func (t *trial) overflow() {
	at := t.server(edge)
	visitor := stack.Client{}.With("User-Agent", strings.Repeat("a", 512)).With("Referer", destination+strings.Repeat("b", 260))
	dropped := func() float64 { return metric(t, at, "waypost_clicks_dropped_total", `reason="full"`) }
	before := dropped()
	stack.Eventually(t, func() error {
		for range 250 {
			t.work.visit(t.Context(), hotLinks, visitor, at, t.work.hot)
		}
		if dropped() == before {
			return errors.New("no click has been dropped")
		}
		return nil
	})
}

func fillSpool(t *trial) func() {
	mend := cut(to(clickHouse))(t)
	t.overflow()
	if used, limit := metric(t, t.server(edge), "waypost_spool_bytes"), metric(t, t.server(edge), "waypost_spool_limit_bytes"); used != limit {
		t.Errorf("clicks are dropped with %v bytes in a spool of %v", used, limit)
	}
	return mend
}

// fillDisk takes all the room that is left. A cluster loses ClickHouse as well, or its edge would just reuse the room it has.
func fillDisk(t *trial) func() {
	reconnect := cut(to(clickHouse))(t)
	ballast, err := os.Create(filepath.Join(t.disk, "ballast"))
	t.must(err)
	if _, err := io.Copy(ballast, rand.Reader); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	t.overflow()
	stack.Eventually(t, func() error {
		if !strings.Contains(t.server(edge).Output(), syscall.ENOSPC.Error()) {
			return errors.New("the log does not say that the disk is full")
		}
		return nil
	})
	return func() {
		t.must(errors.Join(ballast.Close(), os.Remove(ballast.Name())))
		reconnect()
	}
}

// forbidWrites makes every write to a file fail, as on a failing disk. Unlike fillDisk it needs no privilege.
func forbidWrites(t *trial) func() {
	if _, err := exec.LookPath("prlimit"); err != nil {
		t.Skip("limiting the files of a running process needs prlimit")
	}
	limit := func(size string) {
		t.must(exec.Command("prlimit", "--pid", strconv.Itoa(t.server(edge).PID()), "--fsize="+size+":").Run())
	}
	limit("0")
	t.overflow()
	return func() { limit("unlimited") }
}

// damageSegment changes one byte of one click that a killed edge left unshipped. That click alone may be lost.
func damageSegment(t *trial) func() {
	at, mark := t.server(edge), rand.Text()
	reconnect := cut(from(edge, clickHouse))(t)
	for _, agent := range []string{"before", mark, "after"} {
		t.work.visit(t.Context(), hotLinks, stack.Client{}.With("User-Agent", agent), at, t.work.hot)
	}
	start := kill(edge)(t)
	segments, err := filepath.Glob(filepath.Join(at.DataDir, "spool", "*.clicks"))
	t.must(err)
	for _, path := range segments {
		data, err := os.ReadFile(path)
		t.must(err)
		t.must(os.WriteFile(path, bytes.Replace(data, []byte(mark), []byte("?"+mark[1:]), 1), 0o600))
	}
	reconnect()
	start()
	if damaged := metric(t, at, "waypost_clicks_dropped_total", `reason="damaged"`); damaged != 1 {
		t.Errorf("%v clicks are reported as damaged, want 1", damaged)
	}
	return func() {}
}
