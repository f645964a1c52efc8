package clickhouse

import (
	"context"
	"fmt"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"waypost/shared/pulse"
)

// endpoint is a pool of connections to one or more hosts.
type endpoint struct {
	// conn is on the user's default database, because ours may not exist yet; queries name tables in full.
	conn     driver.Conn
	options  *clickhouse.Options
	database string
}

func openEndpoint(options clickhouse.Options, database string, addresses ...string) (endpoint, error) {
	options.Addr = addresses
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return endpoint{}, fmt.Errorf("opening ClickHouse: %w", err)
	}
	return endpoint{conn: conn, options: &options, database: database}, nil
}

// probe fails if no host answers. It connects anew, because long queries may hold all
// of the pool, and to every host at once, because the first may be the one that is frozen.
func (e endpoint) probe(ctx context.Context) (err error) {
	answers := make(chan error, len(e.options.Addr))
	for _, address := range e.options.Addr {
		go func() {
			client, err := e.dial(ctx, address)
			if err == nil {
				err = client.Close()
			}
			answers <- err
		}()
	}
	for range e.options.Addr {
		if err = <-answers; err == nil {
			break
		}
	}
	return err
}

func (e endpoint) table(name string) string { return "`" + e.database + "`." + name }

// each runs a query and calls visit after scanning each row into the targets.
func (e endpoint) each(ctx context.Context, query clause, targets []any, visit func() error) error {
	ctx, done := pulse.Watch(ctx, e.probe)
	defer done()
	rows, err := e.conn.Query(ctx, query.text, query.args...)
	if err != nil {
		return failed("asking ClickHouse", err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return fmt.Errorf("reading a row from ClickHouse: %w", err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return failed("reading from ClickHouse", rows.Err())
}

// has reports whether any row of the table meets the condition.
func (e endpoint) has(ctx context.Context, table string, where clause) (found bool, err error) {
	var one uint8
	err = e.each(ctx, where.within("SELECT 1 FROM "+e.table(table)+" WHERE ", " LIMIT 1"), []any{&one}, func() error {
		found = true
		return nil
	})
	return found, err
}

func (e endpoint) dial(ctx context.Context, address string) (*ch.Client, error) {
	options := ch.Options{
		Address: address, User: e.options.Auth.Username, Password: e.options.Auth.Password, TLS: e.options.TLS,
		DialTimeout: e.options.DialTimeout, HandshakeTimeout: e.options.DialTimeout,
	}
	if c := e.options.Compression; c != nil && c.Method != clickhouse.CompressionNone {
		options.Compression = ch.CompressionLZ4
	}
	for name, value := range e.options.Settings {
		options.Settings = append(options.Settings, ch.Setting{Key: name, Value: fmt.Sprint(value), Important: true})
	}
	return ch.Dial(ctx, options)
}
