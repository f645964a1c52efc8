package storage

import (
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gofrs/flock"

	"waypost/deploy/local"
	"waypost/e2e/stack"
	"waypost/shared/store"
	"waypost/shared/store/sqlite"
	"waypost/shared/store/storetest"
)

// killWhen starts a command of waypost, and kills it with SIGKILL once the condition holds.
func killWhen(t *testing.T, what string, condition func() bool, args ...string) {
	process, err := local.StartProcess(exec.Command(filepath.Join(stack.Bin(t), "waypost"), args...))
	stack.Must(t, err)
	defer func() { stack.Must(t, process.Kill()) }()
	storetest.Await(t, what, condition)
}

// slowArchive writes an archive of one total, and then of records, each of which waits for the disk when it is restored.
func slowArchive(t *testing.T, path string, records int) {
	file, err := os.Create(path)
	stack.Must(t, err)
	packed := gzip.NewWriter(file)
	text := fmt.Appendln(nil, `{"format":"waypost-backup","version":1,"created_at":"2026-01-05T03:00:00Z"}`,
		`{"analytics":{"totals":[{"workspace":"w","link":"l","clicks":7}]}}`)
	for i := range records {
		text = fmt.Appendf(text, `{"record":{"table":"workspaces","id":"w%d","revision":1,"body":{"id":"w%[1]d"}}}`, i)
	}
	_, err = packed.Write(fmt.Appendf(text, `{"end":{"records":%d}}`, records))
	stack.Must(t, err)
	stack.Must(t, packed.Close())
	stack.Must(t, file.Close())
}

func TestAKilledRestoreIsRefusedByNameAndCanBeRunAgain(t *testing.T) {
	dir, engines := t.TempDir(), storetest.Engines(t)
	folder, err := sqlite.Open(t.Context(), dir)
	stack.Must(t, err)
	defer folder.Close()
	for name, target := range map[string]struct {
		stores  store.Stores
		flags   []string
		servers [][]string
	}{
		"standalone": {folder.Stores, []string{"--data-dir", dir}, [][]string{{"waypost", "serve"}}},
		"cluster": {
			storetest.Cluster(t, engines),
			[]string{"--mongo-url", engines.MongoURL, "--redis-url", engines.RedisURL, "--clickhouse-url", engines.ClickHouseURL},
			[][]string{{"waypost", "serve"}, {"waypost-control"}, {"waypost-edge"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			total := func() int64 {
				totals, err := target.stores.Analytics.Totals(t.Context(), []string{"l"})
				stack.Must(t, err)
				return totals[0]
			}
			file := filepath.Join(t.TempDir(), "backup")
			slowArchive(t, file, 50_000)
			killWhen(t, "a total is restored", func() bool { return total() > 0 }, append([]string{"restore", file}, target.flags...)...)

			const refusal = "run waypost restore again with the backup of 5 January 2026, 03:00:00 UTC"
			listen := []string{"--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--base-url", "http://localhost", "--secret", stack.Secret}
			for _, server := range target.servers {
				expect(t, 1, refusal, server[0], slices.Concat(server[1:], listen, target.flags)...)
			}
			waypost(t, 1, refusal, target.flags, "backup", file+".new")

			slowArchive(t, file, 3) // the same backup, as far as a restore can tell
			waypost(t, 0, "Restored", target.flags, "restore", file)
			waypost(t, 0, "Wrote", target.flags, "backup", file+".new")
			if got := total(); got != 7 {
				t.Errorf("the total is %d, want 7", got)
			}
		})
	}
}

func TestTheNextBackupClearsAKilledOnesPartialFile(t *testing.T) {
	data, dir := stack.Start(t, stack.Options{}).Control.DataDir, t.TempDir()
	files := func() []string {
		found, err := filepath.Glob(filepath.Join(dir, "*"))
		stack.Must(t, err)
		return found
	}
	// While this lock is held, the backup waits with its partial file open.
	migrating := flock.New(filepath.Join(data, "migration.lock"))
	stack.Must(t, migrating.Lock())
	killWhen(t, "there is a partial file", func() bool { return len(files()) > 0 }, "backup", filepath.Join(dir, "monday"), "--data-dir", data)
	stack.Must(t, migrating.Close())

	next := filepath.Join(dir, "tuesday")
	waypost(t, 0, "Wrote", []string{"--data-dir", data}, "backup", next)
	if left := files(); !slices.Equal(left, []string{next}) {
		t.Errorf("the folder holds %v", left)
	}
}
