package upgrade

import (
	"compress/gzip"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	_ "modernc.org/sqlite"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// recordRelease has a release's own programs store the sample, and then answer the checks on a copy of what they stored.
func recordRelease(t *testing.T, revision string) {
	f, bin := fixtureOf(t, revision), stack.BuildRelease(t, revision).Bin
	stack.Must(t, os.MkdirAll(filepath.Dir(string(f)), 0o755))
	stack.Must(t, os.Mkdir(string(f), 0o755)) // fails for a release that is recorded already
	recordStandalone(t, f, bin)
	recordCluster(t, f, bin)
}

func recordStandalone(t *testing.T, f fixture, bin string) {
	s := stack.Start(t, options(t, stack.Standalone, bin))
	sample := fill(t, s)
	stack.Must(t, s.Control.Stop()) // which empties the write-ahead logs, and so keeps the fixture small
	stack.Must(t, s.Control.Start(t.Context()))

	// While another process holds the write lock on analytics, clicks stay in the spool.
	analytics, err := sql.Open("sqlite", filepath.Join(s.Control.DataDir, "analytics.db")+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	stack.Must(t, err)
	lock, err := analytics.BeginTx(t.Context(), nil)
	stack.Must(t, err)
	sample.lastMoments()
	stack.Must(t, lock.Rollback())
	stack.Must(t, analytics.Close())
	pack(t, s.Control.DataDir, f.file(standaloneFolder))

	s = stack.Start(t, f.standalone(t, bin))
	s.AwaitShipped(t)
	command(t, s, "backup", f.file(backupFile))
	refuseExpiries(t, f.file(backupFile))
	writeLines(t, f.file(standaloneChecks), answered(t, s, sample.checks()))
}

func recordCluster(t *testing.T, f fixture, bin string) {
	s := stack.Start(t, options(t, stack.Cluster, bin))
	sample := fill(t, s)
	sample.awaitCopies()

	// Without control and ClickHouse, the last vote is only in Redis and the last clicks are only in the spool.
	edge := s.Edges[0]
	stack.Must(t, edge.Stop())
	stack.Must(t, s.Control.Stop())
	edge.Args = append(edge.Args, "--clickhouse-url", "clickhouse://"+enginetest.FreeAddr(t))
	stack.Must(t, edge.Start(t.Context()))
	sample.lastMoments()
	pack(t, edge.DataDir, f.file(edgeFolder))
	dumpMongo(t, s.MongoURL, f.file(mongoDump))
	dumpRedis(t, s.RedisURL, f.file(redisDump))
	dumpClickHouse(t, s.ClickHouseURL, f.file(clickHouseDump))

	writeLines(t, f.file(clusterChecks), answered(t, stack.Start(t, f.cluster(t, bin)), sample.checks()))
}

// refuseExpiries fails if anything in a backup ends in this century, since the fixture would then age out.
func refuseExpiries(t *testing.T, file string) {
	packed, err := os.Open(file)
	stack.Must(t, err)
	defer func() { stack.Must(t, packed.Close()) }()
	unpacked, err := gzip.NewReader(packed)
	stack.Must(t, err)
	text, err := io.ReadAll(unpacked)
	stack.Must(t, err)
	for _, line := range regexp.MustCompile(`(?m)^.*"(expires|deleted|starts|closes)_at":"20.*$`).FindAll(text, -1) {
		t.Errorf("this will not stay as it is: %s", line)
	}
}
