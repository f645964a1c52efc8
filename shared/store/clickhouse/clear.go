package clickhouse

import "context"

// Clear removes everything, the totals last.
func (a *Analytics) Clear(ctx context.Context) error {
	for _, table := range []string{rollupsTable, clicksTable, conversionsTable, movesTable, totalsTable} {
		if err := a.conn.Exec(ctx, "TRUNCATE TABLE "+a.table(table)); err != nil {
			return failed("emptying "+table+" in ClickHouse", err)
		}
	}
	return nil
}
