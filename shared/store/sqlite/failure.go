package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"waypost/shared/fault"
	"waypost/shared/store"
)

// failure turns the driver's errors into the store's: no row is ErrNotFound, a broken unique index is ErrExists,
// and a busy, full or failing disk or a passed deadline is fault.Away. It leaves nil and all others as they are.
func failure(err error) error {
	switch {
	case err == nil || fault.Is(err, fault.Unavailable):
		return err
	case errors.Is(err, sql.ErrNoRows):
		return store.ErrNotFound
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), errors.Is(err, sql.ErrTxDone):
		return fault.Away(err)
	}
	refusal, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	if code := refusal.Code(); code == codes.SQLITE_CONSTRAINT_UNIQUE || code == codes.SQLITE_CONSTRAINT_PRIMARYKEY {
		return store.ErrExists
	}
	if code := refusal.Code(); code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR_SHMSIZE {
		return fault.Away(fmt.Errorf("the disk is full: %w", err))
	}
	switch refusal.Code() & 0xff { // the higher bits only refine the code
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_IOERR,
		codes.SQLITE_CANTOPEN, codes.SQLITE_NOMEM, codes.SQLITE_READONLY, codes.SQLITE_INTERRUPT:
		return fault.Away(err)
	}
	return err
}
