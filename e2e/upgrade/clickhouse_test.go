package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"waypost/e2e/stack"
)

// anyDatabase stands for the database's name in a dump.
const anyDatabase = "DATABASE_NAME"

// openClickHouse connects to the user's default database, because the one in the address may not exist yet.
func openClickHouse(t *testing.T, address string) (conn clickhouse.Conn, database string) {
	settings, err := clickhouse.ParseDSN(address)
	stack.Must(t, err)
	database, settings.Auth.Database = settings.Auth.Database, ""
	conn, err = clickhouse.Open(settings)
	stack.Must(t, err)
	t.Cleanup(func() { stack.Must(t, conn.Close()) })
	return conn, database
}

// dumpClickHouse writes the statements that make the database again. It leaves out the columns that note when a row
// was stored, so that their TTLs start again at each load.
func dumpClickHouse(t *testing.T, address, file string) {
	conn, database := openClickHouse(t, address)
	list := func(expression, from string, args ...any) (values []string) {
		stack.Must(t, conn.QueryRow(t.Context(), "SELECT groupArray("+expression+") FROM "+from, args...).Scan(&values))
		return values
	}
	statements := append([]string{"CREATE DATABASE " + database}, list("create_table_query", "system.tables WHERE database = ?", database)...)
	for _, table := range list("name", "system.tables WHERE database = ?", database) {
		columns := strings.Join(list("name", "system.columns WHERE database = ? AND table = ? AND default_expression != 'now()'", database, table), ", ")
		if rows := list("formatRowNoNewline('Values', "+columns+")", database+"."+table); len(rows) > 0 {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s.%s (%s) VALUES %s", database, table, columns, strings.Join(rows, ", ")))
		}
	}
	for i, statement := range statements {
		statements[i] = strings.ReplaceAll(statement, database, anyDatabase)
	}
	writeLines(t, file, statements)
}

func loadClickHouse(t *testing.T, address, file string) {
	conn, database := openClickHouse(t, address)
	for _, statement := range readLines[string](t, file) {
		stack.Must(t, conn.Exec(t.Context(), strings.ReplaceAll(statement, anyDatabase, database)))
	}
}
