package backup

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Save gives path the bytes that write produces, all of them or none, for its owner's eyes alone.
func Save(path string, write func(io.Writer) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	draft, err := os.CreateTemp(folder.Name(), filepath.Base(path)+".partial-") // mode 0600
	if err != nil {
		return err
	}
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return folder.Sync()
}
