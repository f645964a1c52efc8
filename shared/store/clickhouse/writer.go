package clickhouse

import (
	"context"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"waypost/shared/click"
)

// writeTimeout bounds a write whose caller set no earlier deadline.
const writeTimeout = 2 * time.Minute

// buffers are reused from write to write.
type buffers struct {
	clicks clickColumns
	totals totalColumns
	sums   click.Sums
}

// writer makes the inserts of one write.
type writer struct {
	*buffers
	replica endpoint
	client  *ch.Client
}

// write runs do with the buffers and a connection of its own. At about one write a second,
// connecting anew costs next to nothing, and leaves no connection to go stale.
func (a *Analytics) write(ctx context.Context, do func(context.Context, *writer) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	w := &writer{}
	select {
	case w.buffers = <-a.spare:
		defer func() { a.spare <- w.buffers }()
	case <-ctx.Done():
		return failed("waiting for another write to ClickHouse", ctx.Err())
	}
	return a.onAnyReplica(ctx, func(replica endpoint) (err error) {
		w.replica = replica
		if w.client, err = replica.dial(ctx, replica.options.Addr[0]); err != nil {
			return failed("connecting to ClickHouse", err)
		}
		defer w.client.Close()
		return do(ctx, w)
	})
}

// insert sends one block, which the table drops if it has lately seen the token.
func (w *writer) insert(ctx context.Context, table, token string, input proto.Input) error {
	if input[0].Data.Rows() == 0 {
		return nil
	}
	return failed("inserting "+table+" into ClickHouse", w.client.Do(ctx, ch.Query{
		Body:  "INSERT INTO " + w.replica.table(table) + " " + input.Columns() + " VALUES",
		Input: input,
		Settings: []ch.Setting{
			{Key: "async_insert", Value: "0", Important: true},
			{Key: "insert_deduplication_token", Value: token, Important: true},
		},
	}))
}
