package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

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
	store  *Analytics
	client *ch.Client
}

// write runs do with the buffers and a connection of its own. At about one write a second,
// connecting anew costs next to nothing, and leaves no connection to go stale.
func (a *Analytics) write(ctx context.Context, do func(context.Context, *writer) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	w := &writer{store: a}
	select {
	case w.buffers = <-a.spare:
		defer func() { a.spare <- w.buffers }()
	case <-ctx.Done():
		return failed("waiting for another write to ClickHouse", ctx.Err())
	}
	var err error
	if w.client, err = a.dial(ctx); err != nil {
		return failed("connecting to ClickHouse", err)
	}
	defer w.client.Close()
	return do(ctx, w)
}

// dial connects to the first of the URL's hosts that answers.
func (a *Analytics) dial(ctx context.Context) (*ch.Client, error) {
	var failures error
	for _, address := range a.options.Addr {
		client, err := a.dialHost(ctx, address)
		if err == nil {
			return client, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}

func (a *Analytics) dialHost(ctx context.Context, address string) (*ch.Client, error) {
	options := ch.Options{
		Address: address, User: a.options.Auth.Username, Password: a.options.Auth.Password, TLS: a.options.TLS,
		DialTimeout: a.options.DialTimeout, HandshakeTimeout: a.options.DialTimeout,
	}
	if c := a.options.Compression; c != nil && c.Method != clickhouse.CompressionNone {
		options.Compression = ch.CompressionLZ4
	}
	for name, value := range a.options.Settings {
		options.Settings = append(options.Settings, ch.Setting{Key: name, Value: fmt.Sprint(value), Important: true})
	}
	return ch.Dial(ctx, options)
}

// insert sends one block, which the table drops if it has lately seen the token.
func (w *writer) insert(ctx context.Context, table, token string, input proto.Input) error {
	if input[0].Data.Rows() == 0 {
		return nil
	}
	return failed("inserting "+table+" into ClickHouse", w.client.Do(ctx, ch.Query{
		Body:  "INSERT INTO " + w.store.table(table) + " " + input.Columns() + " VALUES",
		Input: input,
		Settings: []ch.Setting{
			{Key: "async_insert", Value: "0", Important: true},
			{Key: "insert_deduplication_token", Value: token, Important: true},
		},
	}))
}
