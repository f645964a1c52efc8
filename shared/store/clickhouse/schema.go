package clickhouse

import (
	"context"
	"fmt"

	"waypost/shared/store"
)

const (
	clicksTable      = "clicks"
	totalsTable      = "totals"
	conversionsTable = "conversions"
	claimsTable      = "claims"
	movesTable       = "moves"
	rollupsTable     = "rollups"
	versionsTable    = "schema_versions"
)

// migrations returns the statements of each version of the schema, the first at index 0. ClickHouse has
// no lock to take, so every statement must do no harm when it is run again, also at the same time.
func (a *Analytics) migrations() [][]string {
	return [][]string{{
		a.create(clicksTable, "MergeTree", `
			at DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
			workspace LowCardinality(String),
			link LowCardinality(String),
			domain LowCardinality(String),
			visitor UInt64 CODEC(NONE),
			bot Bool,
			rule UInt8,
			variant UInt8,
			browser LowCardinality(String),
			system LowCardinality(String),
			device LowCardinality(String),
			country LowCardinality(String),
			city LowCardinality(String),
			referrer LowCardinality(String),
			language LowCardinality(String),
			batch UInt64 CODEC(ZSTD(1))`,
			"PARTITION BY toYYYYMM(at) ORDER BY (workspace, link, at)"),
		// A row is either clicks to add to a link's total, or the receipt for a batch, whose link is empty.
		a.create(totalsTable, "SummingMergeTree", `
			link String,
			workspace String,
			batch String,
			clicks Int64,
			stored DateTime('UTC') DEFAULT now()`,
			"ORDER BY (link, workspace, batch) TTL stored + INTERVAL 1 YEAR DELETE WHERE link = ''"),
		a.create(claimsTable, "ReplacingMergeTree", "workspace String, link String", "ORDER BY (workspace, link)"),
	}, {
		"ALTER TABLE " + a.table(clicksTable) + a.onCluster() + " MODIFY SETTING lightweight_mutation_projection_mode = 'rebuild'",
		"ALTER TABLE " + a.table(clicksTable) + a.onCluster() + " ADD PROJECTION IF NOT EXISTS fingerprints (" + fingerprints + " GROUP BY workspace, quarter)",
		// This goes on in the background. Until it is done, the older parts are read in place of their projection.
		"ALTER TABLE " + a.table(clicksTable) + " MATERIALIZE PROJECTION fingerprints",
		// Rows are large, so each is a granule of its own.
		a.create(rollupsTable, "ReplacingMergeTree", `
			workspace String,
			day Int64,
			format Int64,
			end Int64,
			checksum UInt64,
			clicks Int64,
			first Int64,
			last Int64,
			open Bool,
			too_large Bool,
			totals String,
			quarters String,
			visitors String CODEC(NONE)`,
			"ORDER BY (workspace, day)") + ", index_granularity = 1",
	}, {
		// The server fills this in, so an edge of any release does. Older parts lack it, and read as if they had just arrived.
		"ALTER TABLE " + a.table(clicksTable) + a.onCluster() + " ADD COLUMN IF NOT EXISTS arrival Int64 DEFAULT toUnixTimestamp64Nano(now64(9)) CODEC(ZSTD(1))",
		"ALTER TABLE " + a.table(clicksTable) + a.onCluster() + " ADD INDEX IF NOT EXISTS arrivals arrival TYPE minmax GRANULARITY 1",
		// A link has a row for each workspace that it has left. The row with the highest version names the one that has it.
		a.create(movesTable, "ReplacingMergeTree", "link String, former String, owner String, version Int64", "ORDER BY (link, former)"),
		"INSERT INTO " + a.table(movesTable) + " SELECT link, '', workspace, 0 FROM " + a.table(claimsTable),
		"TRUNCATE TABLE " + a.table(claimsTable),
	}, {
		"ALTER TABLE " + a.table(clicksTable) + a.onCluster() + " ADD COLUMN IF NOT EXISTS qr Bool DEFAULT false",
		"ALTER TABLE " + a.table(rollupsTable) + a.onCluster() + " ADD COLUMN IF NOT EXISTS click_columns String",
		// The columns up to language are the click's, so that one condition selects from both tables. The visitor is always 0.
		a.create(conversionsTable, "ReplacingMergeTree", `
			at DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
			workspace LowCardinality(String),
			link LowCardinality(String),
			domain LowCardinality(String),
			visitor UInt64,
			bot Bool,
			qr Bool,
			rule UInt8,
			variant UInt8,
			browser LowCardinality(String),
			system LowCardinality(String),
			device LowCardinality(String),
			country LowCardinality(String),
			city LowCardinality(String),
			referrer LowCardinality(String),
			language LowCardinality(String),
			click_id String,
			event LowCardinality(String),
			value Float64,
			reported DateTime64(3, 'UTC'),
			batch UInt64`,
			"ORDER BY (workspace, link, at, click_id, event)"),
	}}
}

// create returns the statement for a table whose inserts are synced and recognised by their tokens.
func (a *Analytics) create(table, engine, columns, layout string) string {
	window := "non_replicated_deduplication_window"
	if a.cluster != "" {
		engine = fmt.Sprintf("Replicated%s('/clickhouse/tables/{shard}/%s/%s', '{replica}')", engine, a.database, table)
		window = "replicated_deduplication_window"
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s (%s) ENGINE = %s %s SETTINGS %s = 1000, "+
		"fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1",
		a.table(table), a.onCluster(), columns, engine, layout, window)
}

func (a *Analytics) onCluster() string {
	if a.cluster == "" {
		return ""
	}
	return " ON CLUSTER `" + a.cluster + "`"
}

// Migrate creates the database and brings its tables up to date. Several processes may run it at once.
func (a *Analytics) Migrate(ctx context.Context) error {
	found, err := a.version(ctx)
	if err != nil {
		return err
	}
	var statements []string
	if found == 0 {
		statements = []string{
			"CREATE DATABASE IF NOT EXISTS `" + a.database + "`" + a.onCluster(),
			a.create(versionsTable, "ReplacingMergeTree", "version Int64", "ORDER BY version"),
		}
	}
	for i, step := range a.migrations()[found:] {
		statements = append(statements, step...)
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %d", a.table(versionsTable), found+int64(i)+1))
	}
	for _, statement := range statements {
		if err := a.conn.Exec(ctx, statement); err != nil {
			return failed("migrating ClickHouse", err)
		}
	}
	return nil
}

// CheckVersion returns a *store.NewerError if a later release has migrated the database.
func (a *Analytics) CheckVersion(ctx context.Context) error {
	_, err := a.version(ctx)
	return err
}

// version returns the schema's version, 0 where there is none.
func (a *Analytics) version(ctx context.Context) (found int64, err error) {
	err = a.conn.QueryRow(ctx, "SELECT max(version) FROM "+a.table(versionsTable)).Scan(&found)
	if code := exceptionCode(err); code == unknownDatabase || code == unknownTable {
		return 0, nil
	}
	if known := int64(len(a.migrations())); found > known {
		return 0, &store.NewerError{What: "the ClickHouse database " + a.database, Found: found, Known: known}
	}
	return found, failed("reading the version of ClickHouse's tables", err)
}
