// Package clickhouse is the cluster's analytics store.
//
// It reads through clickhouse-go. It writes through ch-go, the layer beneath that, because
// only there can columns be filled without an allocation for each click.
package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"

	"waypost/shared/click/rollup"
	"waypost/shared/fault"
)

const (
	defaultDatabase = "waypost"
	dialTimeout     = 3 * time.Second
	// clusterOption is the URL's option that names the ClickHouse cluster on which tables are replicated.
	clusterOption = "cluster"
)

// Analytics is store.Analytics on ClickHouse. It is safe for concurrent use.
type Analytics struct {
	// endpoint reads from whichever host answers.
	endpoint
	// replicas has an endpoint for each host, and preferred is the one that a write tries first.
	replicas  []endpoint
	preferred atomic.Int64
	cluster   string
	// spare holds the one set of insert buffers while no write uses it.
	spare chan *buffers
	// maxDayClicks is rollup.MaxClicks, and maxNames is maxCountedNames. Tests lower them.
	maxDayClicks int64
	maxNames     int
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
	a := &Analytics{spare: make(chan *buffers, 1), maxDayClicks: rollup.MaxClicks, maxNames: maxCountedNames}
	a.spare <- &buffers{}
	database := cmp.Or(options.Auth.Database, defaultDatabase)
	if cluster, ok := options.Settings[clusterOption]; ok {
		a.cluster = fmt.Sprint(cluster)
		delete(options.Settings, clusterOption)
	}
	if !regexp.MustCompile(`^[\w-]*$`).MatchString(database + a.cluster) {
		return nil, errors.New("the database and the cluster in the ClickHouse URL may hold only letters, digits, _ and -")
	}
	options.Auth.Database = ""
	if options.DialTimeout == 0 {
		options.DialTimeout = dialTimeout
	}
	if a.endpoint, err = openEndpoint(*options, database, options.Addr...); err != nil {
		return nil, err
	}
	for _, address := range options.Addr {
		replica, err := openEndpoint(*options, database, address)
		if err != nil {
			return nil, errors.Join(err, a.Close())
		}
		a.replicas = append(a.replicas, replica)
	}
	return a, nil
}

// Ping reports whether ClickHouse answers.
func (a *Analytics) Ping(ctx context.Context) error {
	return failed("reaching ClickHouse", a.conn.Ping(ctx))
}

// Close ends the connections.
func (a *Analytics) Close() error {
	err := a.conn.Close()
	for _, replica := range a.replicas {
		err = errors.Join(err, replica.conn.Close())
	}
	return err
}

// onAnyReplica tries a change on one host after another, since a replica that has lost its Keeper answers
// but is read-only. The change must be safe to repeat. The next one starts at the host that worked.
func (a *Analytics) onAnyReplica(ctx context.Context, change func(endpoint) error) (failures error) {
	first, hosts := a.preferred.Load(), int64(len(a.replicas))
	for n := range hosts {
		err := change(a.replicas[(first+n)%hosts])
		if err == nil {
			return nil
		}
		a.preferred.Store((first + n + 1) % hosts)
		if failures = errors.Join(failures, err); ctx.Err() != nil {
			break
		}
	}
	return failures
}

// The codes of the server's exceptions that are told apart.
const (
	noSuchColumn         = 16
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
// missing tables and columns: an edge may start before control has made them.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", doing, err)
	passing := []int{
		noSuchColumn, unknownTable, unknownDatabase, timeoutExceeded, tooManyQueries, socketTimeout, networkError, aborted, memoryLimitExceeded,
		tableIsReadOnly, tooManyParts, tooFewLiveReplicas, unknownInsertOutcome, queryWasCancelled, keeperException,
	}
	lost := []error{context.Canceled, io.EOF, io.ErrUnexpectedEOF, ch.ErrClosed, clickhouse.ErrAcquireConnTimeout}
	_, unreachable := errors.AsType[net.Error](err)
	if unreachable || slices.Contains(passing, exceptionCode(err)) || slices.ContainsFunc(lost, func(e error) bool { return errors.Is(err, e) }) {
		return fault.Away(err)
	}
	return err
}
