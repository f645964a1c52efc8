// Package wholefile saves a file atomically: a failure leaves the old file, and never a partial new one.
package wholefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Save atomically replaces path with the bytes that write produces. It follows
// a symbolic link, and writes a pipe or a device in place. It first deletes
// the drafts that killed processes have left in the same folder.
func Save(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return unwritable(path, err)
		}
		return cmp.Or(write(file), file.Close())
	}
	clearAbandoned(filepath.Dir(path))
	draft, err := newDraft(path, mode)
	if err != nil {
		return unwritable(path, err)
	}
	defer draft.Close() // last, since that frees its lock; Sync reports what Close would
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return syncFolder(filepath.Dir(path))
}

// unwritable names the file that was asked for, and not its draft.
func unwritable(path string, opening error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(opening), opening))
}

// syncFolder makes a rename outlast a power cut, where the file system can.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
