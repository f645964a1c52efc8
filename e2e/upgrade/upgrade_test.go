package upgrade

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

var record = flag.String("record", "", "first write testdata/`REVISION` with the programs of that tag or commit")

// The files of a release's folder.
const (
	standaloneFolder = "standalone.tar.gz"
	standaloneChecks = "standalone-checks.jsonl"
	backupFile       = "backup.jsonl.gz" // of the standalone, so its checks apply
	edgeFolder       = "edge.tar.gz"
	mongoDump        = "mongodb.jsonl"
	redisDump        = "redis.jsonl"
	clickHouseDump   = "clickhouse.jsonl"
	clusterChecks    = "cluster-checks.jsonl"
)

// fixture is the folder of one release.
type fixture string

func (f fixture) file(name string) string { return filepath.Join(string(f), name) }

func (f fixture) revision() string { return filepath.Base(string(f)) }

func fixtureOf(t *testing.T, revision string) fixture {
	dir, err := filepath.Abs(filepath.Join("testdata", revision))
	stack.Must(t, err)
	return fixture(dir)
}

func eachRelease(t *testing.T, test func(*testing.T, fixture)) {
	folders, err := os.ReadDir("testdata")
	stack.Must(t, err)
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) { test(t, fixtureOf(t, folder.Name())) })
	}
}

func TestStoredDataOpensWhole(t *testing.T) {
	if *record != "" {
		recordRelease(t, *record)
	}
	eachRelease(t, func(t *testing.T, f fixture) {
		bin := stack.Bin(t)
		for _, c := range []struct {
			name   string
			load   func(*testing.T, string) stack.Options
			checks string
			loss   loss
		}{
			{name: "standalone", load: f.standalone, checks: standaloneChecks},
			{name: "cluster", load: f.cluster, checks: clusterChecks},
			{name: "cluster whose Redis was wiped", load: f.clusterWithoutRedis, checks: clusterChecks, loss: wipe},
			{name: "backup into standalone", load: f.restored(stack.Standalone), checks: standaloneChecks, loss: backup},
			{name: "backup into a cluster", load: f.restored(stack.Cluster), checks: standaloneChecks, loss: backup},
		} {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				checks := slices.DeleteFunc(readLines[check](t, f.file(c.checks)), func(k check) bool { return slices.Contains(k.LostBy, c.loss) })
				s := stack.Start(t, c.load(t, bin))
				findOldLinks(t, s)
				replay(t, s, checks)
			})
		}
	})
}

// options describe an empty installation. The base URL is fixed, since answers hold it.
func options(t *testing.T, setup stack.Setup, bin string) stack.Options {
	o := stack.Options{
		Setup: setup, Bin: bin, Dir: t.TempDir(),
		Flags:        []string{"--base-url", "http://go.example.com", "--trusted-proxies", "127.0.0.1", "--no-rate-limits"},
		EdgeFlags:    []string{"--spool-size", "1MiB"},
		ControlFlags: []string{"--signup", "open", "--anonymous", "all", "--link-ttl", "0", "--session-idle", "876000h"},
	}
	if setup == stack.Cluster {
		o.MongoURL, o.RedisURL, o.ClickHouseURL = enginetest.MongoURL(t), enginetest.RedisURL(t), enginetest.ClickHouseURL(t)
	}
	return o
}

func plan(t *testing.T, o stack.Options) *stack.Stack {
	s, err := stack.Plan(o)
	stack.Must(t, err)
	return s
}

func (f fixture) standalone(t *testing.T, bin string) stack.Options {
	o := options(t, stack.Standalone, bin)
	unpack(t, f.file(standaloneFolder), plan(t, o).Control.DataDir)
	return o
}

func (f fixture) cluster(t *testing.T, bin string) stack.Options {
	o := f.clusterWithoutRedis(t, bin)
	loadRedis(t, o.RedisURL, f.file(redisDump))
	return o
}

func (f fixture) clusterWithoutRedis(t *testing.T, bin string) stack.Options {
	o := options(t, stack.Cluster, bin)
	unpack(t, f.file(edgeFolder), plan(t, o).Edges[0].DataDir)
	loadMongo(t, o.MongoURL, f.file(mongoDump))
	loadClickHouse(t, o.ClickHouseURL, f.file(clickHouseDump))
	return o
}

// restored restores the backup, and takes the standalone's secret along as docs/backup.md says.
func (f fixture) restored(setup stack.Setup) func(*testing.T, string) stack.Options {
	return func(t *testing.T, bin string) stack.Options {
		folder := t.TempDir()
		unpack(t, f.file(standaloneFolder), folder)
		secret, err := os.ReadFile(filepath.Join(folder, "secret"))
		stack.Must(t, err)
		o := options(t, setup, bin)
		o.Flags = append(o.Flags, "--secret", string(secret[:len(secret)-len("\n")]))
		command(t, plan(t, o), "restore", f.file(backupFile))
		return o
	}
}

// command runs a command of waypost on the stack's data.
func command(t *testing.T, s *stack.Stack, args ...string) {
	t.Helper()
	if r := stack.Run(t, nil, filepath.Join(s.Bin, "waypost"), slices.Concat(args, s.StorageFlags())...); r.ExitCode != 0 {
		t.Fatalf("waypost %v: %+v", args, r)
	}
}
