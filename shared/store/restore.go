package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// RestoreID is the id of the one record in Tables.Restores.
const RestoreID = "restore"

// UnfinishedRestore is in the catalog from before a restore writes anything until it has written everything.
// It is also the error that refuses such data.
type UnfinishedRestore struct {
	// Backup is when the archive was made, which tells it from others.
	Backup time.Time `json:"backup"`
	// Tag is the id of a made-up link. Its total shows that the clicks in an analytics store are this restore's.
	Tag string `json:"tag"`
	// Attempt names the process that may go on writing.
	Attempt string `json:"attempt"`
}

func (r UnfinishedRestore) Error() string {
	return fmt.Sprintf("a restore has not finished, so the data is incomplete: if it was interrupted, run waypost restore again with the backup of %s",
		r.Backup.UTC().Format("2 January 2006, 15:04:05 MST"))
}

// CheckRestored returns an UnfinishedRestore if the stores hold one. It only reads.
func (t Tables) CheckRestored(ctx context.Context) error {
	unfinished, err := t.Restores.Get(ctx, RestoreID)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	return unfinished
}
