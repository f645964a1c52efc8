package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"

	"waypost/shared/store"
)

//go:embed migrations
var migrations embed.FS

// database is one file. SQLite admits one writer at a time, so writers queue for one connection
// here, where a context can end the wait, and not on the file's lock.
type database struct {
	writer, reader *sql.DB
}

// openDatabase opens dir/name.db and applies the migrations in migrations/name.
func openDatabase(ctx context.Context, dir, name string) (*database, error) {
	path, err := filepath.Abs(filepath.Join(dir, name+".db"))
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	pragmas := []string{"journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "cache_size(-16000)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)"}
	if name == "live" {
		// A statement that writes many rows journals each page that it changes. In a file, that is a fifth of a vote's cost.
		pragmas = append(pragmas, "temp_store(MEMORY)")
	}
	writer, err := openPool(path, 1, "immediate", pragmas...)
	if err != nil {
		return nil, err
	}
	reader, err := openPool(path, min(max(4, 2*runtime.GOMAXPROCS(0)), 16), "deferred", "query_only(ON)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	db := &database{writer: writer, reader: reader}
	if err := db.migrate(ctx, name); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, failure(err)), db.close())
	}
	return db, nil
}

// createPrivate makes the file before SQLite would make it readable by all. Its journals inherit the mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func openPool(path string, size int, lock string, pragmas ...string) (*sql.DB, error) {
	query := url.Values{"_txlock": {lock}, "_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}
	address := url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

func (db *database) migrate(ctx context.Context, name string) error {
	files, err := fs.Sub(migrations, "migrations/"+name)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writer, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return &store.NewerError{What: "the SQLite database " + name + ".db", Found: found, Known: known}
	}
	_, err = provider.Up(ctx)
	return err
}

// close leaves the emptied log and its index on the disk. SQLite cannot even read without
// them, so their room is what lets a server start and redirect after the disk has filled.
func (db *database) close() error {
	err := db.reader.Close()
	if last, connErr := db.writer.Conn(context.Background()); connErr == nil {
		err = errors.Join(err, last.Raw(keepLogFiles), last.Close())
	}
	return errors.Join(err, db.writer.Close())
}

func keepLogFiles(conn any) error {
	_, err := conn.(driver.FileControl).FileControlPersistWAL("main", 1)
	return err
}

// write runs change in one transaction, which is on the disk when write returns nil.
func (db *database) write(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := change(tx); err != nil {
		return failure(err)
	}
	return failure(tx.Commit())
}

// read runs look on one snapshot of the database.
func (db *database) read(ctx context.Context, look func(*sql.Tx) error) error {
	tx, err := db.reader.BeginTx(ctx, nil)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = tx.Rollback() }()
	return failure(look(tx))
}

// exec runs one writing statement, and returns how many rows it changed.
func (db *database) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	return changedRows(db.writer.ExecContext(ctx, statement, args...))
}

func changedRows(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, failure(err)
	}
	return result.RowsAffected()
}

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// eachRow calls visit on every row of a query, until visit fails.
func eachRow(ctx context.Context, from querier, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return failure(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return failure(err)
		}
	}
	return failure(rows.Err())
}

// allRows returns what scan makes of every row of a query.
func allRows[T any](ctx context.Context, from querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := eachRow(ctx, from, func(rows *sql.Rows) error {
		value, err := scan(rows)
		all = append(all, value)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}
