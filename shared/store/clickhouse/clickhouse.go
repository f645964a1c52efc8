// Package clickhouse is the cluster's analytics store.
//
// It reads through clickhouse-go. It writes through ch-go, the layer beneath that, because
// only there can columns be filled without an allocation for each click.
package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"waypost/shared/fault"
	"waypost/shared/pulse"
)

const (
	defaultDatabase = "waypost"
	dialTimeout     = 3 * time.Second
	// clusterOption is the URL's option that names the ClickHouse cluster on which tables are replicated.
	clusterOption = "cluster"
)

// Analytics is store.Analytics on ClickHouse. It is safe for concurrent use.
type Analytics struct {
	// conn is on the user's default database, because ours may not exist yet; queries name tables in full.
	conn     driver.Conn
	options  *clickhouse.Options
	database string
	cluster  string
	// spare holds the one set of insert buffers while no write uses it.
	spare chan *buffers
}

// Open reads a URL such as clickhouse://user:password@host:9000/database. It does not connect.
func Open(url string) (*Analytics, error) {
	options, err := clickhouse.ParseDSN(url)
	if err != nil {
		return nil, fmt.Errorf("reading the ClickHouse URL: %w", err)
	}
	if options.Protocol != clickhouse.Native {
		return nil, errors.New("the ClickHouse URL must be clickhouse://, with the port of the native protocol")
	}
	a := &Analytics{options: options, database: options.Auth.Database, spare: make(chan *buffers, 1)}
	a.spare <- &buffers{}
	if a.database == "" {
		a.database = defaultDatabase
	}
	if cluster, ok := options.Settings[clusterOption]; ok {
		a.cluster = fmt.Sprint(cluster)
		delete(options.Settings, clusterOption)
	}
	if !regexp.MustCompile(`^[\w-]*$`).MatchString(a.database + a.cluster) {
		return nil, errors.New("the database and the cluster in the ClickHouse URL may hold only letters, digits, _ and -")
	}
	options.Auth.Database = ""
	if options.DialTimeout == 0 {
		options.DialTimeout = dialTimeout
	}
	if a.conn, err = clickhouse.Open(options); err != nil {
		return nil, fmt.Errorf("opening ClickHouse: %w", err)
	}
	return a, nil
}

// Ping reports whether ClickHouse answers.
func (a *Analytics) Ping(ctx context.Context) error {
	return failed("reaching ClickHouse", a.conn.Ping(ctx))
}

// probe fails if no host answers. It connects anew, because long queries may hold all
// of the pool, and to every host at once, because the first may be the one that is frozen.
func (a *Analytics) probe(ctx context.Context) (err error) {
	answers := make(chan error, len(a.options.Addr))
	for _, address := range a.options.Addr {
		go func() {
			client, err := a.dialHost(ctx, address)
			if err == nil {
				err = client.Close()
			}
			answers <- err
		}()
	}
	for range a.options.Addr {
		if err = <-answers; err == nil {
			break
		}
	}
	return err
}

// Close ends the connections.
func (a *Analytics) Close() error { return a.conn.Close() }

func (a *Analytics) table(name string) string { return "`" + a.database + "`." + name }

// each runs a query and calls visit after scanning each row into the targets.
func (a *Analytics) each(ctx context.Context, query clause, targets []any, visit func() error) error {
	ctx, done := pulse.Watch(ctx, a.probe)
	defer done()
	rows, err := a.conn.Query(ctx, query.text, query.args...)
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
func (a *Analytics) has(ctx context.Context, table string, where clause) (found bool, err error) {
	var one uint8
	err = a.each(ctx, where.within("SELECT 1 FROM "+a.table(table)+" WHERE ", " LIMIT 1"), []any{&one}, func() error {
		found = true
		return nil
	})
	return found, err
}

// The codes of the server's exceptions that are told apart.
const (
	unknownTable         = 60
	unknownDatabase      = 81
	timeoutExceeded      = 159
	tooManyQueries       = 202
	socketTimeout        = 209
	networkError         = 210
	aborted              = 236
	memoryLimitExceeded  = 241
	tableIsReadOnly      = 242
	tooManyParts         = 252
	tooFewLiveReplicas   = 285
	unknownInsertOutcome = 319
	queryWasCancelled    = 394
	keeperException      = 999
)

// exceptionCode returns the code of the server's exception in err, or 0.
func exceptionCode(err error) int {
	if e, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return int(e.Code)
	}
	if e, ok := ch.AsException(err); ok {
		return int(e.Code)
	}
	return 0
}

// failed wraps an error, as fault.Away if a later attempt may succeed. That includes
// missing tables: an edge may start before control has made them.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", doing, err)
	passing := []int{
		unknownTable, unknownDatabase, timeoutExceeded, tooManyQueries, socketTimeout, networkError, aborted, memoryLimitExceeded,
		tableIsReadOnly, tooManyParts, tooFewLiveReplicas, unknownInsertOutcome, queryWasCancelled, keeperException,
	}
	lost := []error{context.Canceled, io.EOF, io.ErrUnexpectedEOF, ch.ErrClosed, clickhouse.ErrAcquireConnTimeout}
	_, unreachable := errors.AsType[net.Error](err)
	if unreachable || slices.Contains(passing, exceptionCode(err)) || slices.ContainsFunc(lost, func(e error) bool { return errors.Is(err, e) }) {
		return fault.Away(err)
	}
	return err
}
