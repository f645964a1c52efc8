// Package sqlite is the storage of a standalone installation: three database files in one folder,
// and the process's memory for what need not outlive it.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"waypost/shared/store"
)

// CatalogFile is the file by which a data folder is recognised.
const CatalogFile = "catalog.db"

const sweepEvery = time.Minute

// Folder is an open data folder. Other processes may open it too, but share neither its notices nor its rate limits.
type Folder struct {
	Stores store.Stores

	databases []*database
	stop      context.CancelFunc
	sweeper   sync.WaitGroup
}

// Open creates or migrates the databases in dir. It refuses those of a later release with store.NewerError.
func Open(ctx context.Context, dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "migration.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	f := &Folder{}
	for _, name := range []string{"catalog", "live", "analytics"} {
		db, err := openDatabase(ctx, dir, name)
		if err != nil {
			return nil, errors.Join(err, f.closeDatabases())
		}
		f.databases = append(f.databases, db)
	}
	catalog, live := f.databases[0], f.databases[1]
	if err := catalog.reindex(ctx); err != nil {
		return nil, errors.Join(err, f.closeDatabases())
	}
	casting, err := prepareCast(ctx, live.writer)
	if err != nil {
		return nil, errors.Join(err, f.closeDatabases())
	}

	f.Stores.Catalog = store.Catalog{
		Keys:    keys{catalog},
		Links:   links{catalog},
		Polls:   polls{catalog},
		Rooms:   rooms{catalog},
		Aliases: aliases{catalog},
		Tables:  store.NewTables(records{catalog}),
	}
	f.Stores.Live = store.Live{
		Cache:     newCache(),
		Sessions:  sessions{live},
		Visits:    visits{live},
		Limits:    newLimits(),
		Tallies:   tallies{live, casting, new(atomic.Int64)},
		Answers:   newAnswers(),
		Misses:    misses{live},
		Audiences: newAudiences(),
	}

	f.Stores.Analytics = analytics{f.databases[2]}

	ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	f.sweeper.Go(func() { keepSweeping(ctx, live) })
	return f, nil
}

// Close waits for the statements that are running, and closes the files.
func (f *Folder) Close() error {
	f.stop()
	f.sweeper.Wait()
	return f.closeDatabases()
}

func (f *Folder) closeDatabases() (err error) {
	for _, db := range f.databases {
		err = errors.Join(err, db.close())
	}
	return err
}
