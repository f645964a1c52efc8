// Package tool finds the outside programs that development needs. One that is not on PATH is installed into
// the user's cache folder, through a package manager that the user already has.
package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// FetchVariable names the environment variable that, set to "false", forbids downloads.
const FetchVariable = "WAYPOST_TEST_FETCH"

// ErrMissing marks a tool that is not installed and cannot be fetched, as opposed to one that is installed and broken.
var ErrMissing = errors.New("missing")

// Tool is a program or a file, and the ways to get it.
type Tool struct {
	Name string

	commands []string // what it may be called on PATH
	advice   string   // how a person gets it

	folder string   // where it is installed, under the cache
	file   string   // its path under folder
	conda  []string // the conda-forge packages that fill folder
	npm    string   // or the npm package that does
}

// Path returns where the tool is, installing it first if need be. Any number of processes may call it at once.
func (t Tool) Path(ctx context.Context) (string, error) {
	for _, command := range t.commands {
		if path, err := exec.LookPath(command); err == nil {
			return path, nil
		}
	}
	if t.folder == "" {
		return "", fmt.Errorf("%s is %w: %s", t.Name, ErrMissing, t.advice)
	}
	path, err := Cached(ctx, t.folder, t.file, t.install)
	if err != nil {
		return "", fmt.Errorf("%s is %w (%w): %s", t.Name, ErrMissing, err, t.advice)
	}
	return path, nil
}

// Cached returns the path of file in the named cache folder. If it is not there, fill is given the empty folder.
//
// A conda prefix cannot be moved once made, so the folder is filled in place, under a lock, and a marker
// beside it tells the next caller when an attempt was cut short.
func Cached(ctx context.Context, folder, file string, fill func(ctx context.Context, dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "waypost", folder)
	path, marker := filepath.Join(dir, file), dir+".incomplete"
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock %s: %w", dir, err)
	}
	defer lock.Close()

	if exists(path) && !exists(marker) {
		return path, nil
	}
	if err := errors.Join(os.WriteFile(marker, nil, 0o644), os.RemoveAll(dir)); err != nil {
		return "", err
	}
	if err := fill(ctx, dir); err != nil {
		return "", err
	}
	if !exists(path) {
		return "", fmt.Errorf("the installation did not bring %s", path)
	}
	return path, os.Remove(marker)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
