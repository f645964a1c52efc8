package wholefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestASaveIsWholeOrLeavesTheOldFileAndNoOther(t *testing.T) {
	dir, full := t.TempDir(), errors.New("the disk is full")
	path, latest := filepath.Join(dir, "backup"), filepath.Join(dir, "latest")
	if err := os.Symlink(path, latest); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		to, text string
		outcome  error
		want     string
	}{
		{path, "old", nil, "old"},
		{path, "half", full, "old"},
		{latest, "through a link", nil, "through a link"},
	} {
		saved := Save(step.to, 0o600, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			return errors.Join(err, step.outcome)
		})
		text, err1 := os.ReadFile(path)
		info, err2 := os.Stat(path)
		files, err3 := os.ReadDir(dir)
		if err := errors.Join(err1, err2, err3); err != nil || !errors.Is(saved, step.outcome) {
			t.Fatalf("saving %q: %v, and then %v", step.text, saved, err)
		}
		if got := fmt.Sprintln(string(text), info.Mode(), len(files)); got != step.want+" -rw------- 2\n" {
			t.Errorf("after saving %q, the text, the mode and the number of files are %s", step.text, got)
		}
	}
}

func TestASaveClearsAbandonedDraftsAndNoOtherFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"monday.gz.partial-ABCD2345", "notes.partial-1", "monday.gz"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The inner save meets the draft of the outer one, which is in use.
	saved := Save(filepath.Join(dir, "outer"), 0o600, func(io.Writer) error {
		return Save(filepath.Join(dir, "inner"), 0o600, func(io.Writer) error { return nil })
	})
	left, err := fs.Glob(os.DirFS(dir), "*")
	if got := fmt.Sprint(left); saved != nil || err != nil || got != "[inner monday.gz notes.partial-1 outer]" {
		t.Errorf("saving: %v; left are %s, %v", saved, got, err)
	}
}
