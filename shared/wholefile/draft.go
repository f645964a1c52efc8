package wholefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

// A draft is locked while it is written. The system frees the lock when the
// process dies, so a draft that can be locked has been abandoned.
var draftName = regexp.MustCompile(`.\.partial-[A-Z2-7]{8}$`)

const draftAttempts = 3

// newDraft creates and locks a file beside path.
func newDraft(path string, mode fs.FileMode) (*os.File, error) {
	for range draftAttempts {
		draft, err := os.OpenFile(path+".partial-"+rand.Text()[:8], os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		// Another process can take it for abandoned before it is locked. Where there are no locks, none can.
		if !errors.Is(lock(draft), syscall.EWOULDBLOCK) {
			if _, err := os.Lstat(draft.Name()); err == nil {
				return draft, nil
			}
		}
		_ = draft.Close() // it is empty, and the other process deletes it
	}
	return nil, errors.New("another process keeps deleting the partial file")
}

// clearAbandoned leaves what it cannot delete: another user's draft is no reason to fail.
func clearAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !draftName.MatchString(entry.Name()) {
			continue
		}
		draft, err := os.OpenFile(filepath.Join(folder, entry.Name()), os.O_WRONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		if lock(draft) == nil {
			_ = os.Remove(draft.Name())
		}
		_ = draft.Close()
	}
}

func lock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
