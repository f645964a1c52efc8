// Package packages_test checks the two ways to get the programs onto a machine.
package packages_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

const version = "1.2.3-test"

func TestInstalledAndUnpackedProgramsWorkWithoutTheirSource(t *testing.T) {
	if os.Getenv("CI") != "true" {
		t.Skip("builds the last commit twice, so it runs only with CI=true")
	}
	root, err := stack.Root(t.Context())
	stack.Must(t, err)
	clone, prefix, unpacked := t.TempDir(), filepath.Join(t.TempDir(), "a prefix"), t.TempDir()
	run := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir = clone
		return enginetest.Output(t, cmd)
	}
	run("git", "clone", "--quiet", "file://"+root, ".")
	run("make", "install", "VERSION="+version, "PREFIX="+prefix)
	platform := runtime.GOOS + "_" + runtime.GOARCH
	run("make", "dist", "VERSION="+version, "PLATFORMS="+platform)

	name := "waypost_" + version + "_" + platform
	archive, err := os.ReadFile(filepath.Join(clone, "dist", name+".tar.gz"))
	stack.Must(t, err)
	if got, want := run("cat", "dist/checksums.txt"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); got != want {
		t.Errorf("checksums.txt is %q, want %q", got, want)
	}
	run("tar", "-xzf", "dist/"+name+".tar.gz", "-C", unpacked)
	stack.Must(t, os.RemoveAll(clone))
	t.Chdir(t.TempDir())

	t.Run("notices", func(t *testing.T) { checkNotices(t, filepath.Join(unpacked, name)) })
	t.Run("installed", func(t *testing.T) { checkPrograms(t, filepath.Join(prefix, "bin")) })
	t.Run("unpacked", func(t *testing.T) { checkPrograms(t, filepath.Join(unpacked, name)) })
}

// checkNotices holds the notices to the modules that the programs themselves say they contain.
func checkNotices(t *testing.T, dir string) {
	notices, err := os.ReadFile(filepath.Join(dir, "NOTICES.txt"))
	stack.Must(t, err)
	wanted := []string{"Go and its standard library: LICENSE", "IP2Location LITE", "Permission is hereby granted"}
	for _, program := range []string{"waypost", "waypost-edge", "waypost-control"} {
		info, err := buildinfo.ReadFile(filepath.Join(dir, program))
		stack.Must(t, err)
		for _, module := range info.Deps {
			wanted = append(wanted, module.Path+" "+module.Version+": ")
		}
	}
	for _, want := range wanted {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
}

func checkPrograms(t *testing.T, bin string) {
	for _, program := range []string{"waypost", "waypost-edge", "waypost-control"} {
		if said := enginetest.Output(t, exec.Command(filepath.Join(bin, program), "--version")); !strings.Contains(said, version) {
			t.Errorf("%s --version said %q", program, said)
		}
	}
	s, err := stack.Launch(t.Context(), stack.Options{Bin: bin, Dir: t.TempDir()})
	t.Cleanup(func() { stack.Must(t, s.Kill()) })
	stack.Must(t, err)
	link := s.Client().Shorten(t, `{"url": "https://example.com/a"}`)
	stack.Must(t, s.Client().Get(t, link.Path()).Leads("https://example.com/a"))
}
