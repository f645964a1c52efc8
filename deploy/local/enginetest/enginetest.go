// Package enginetest gives tests isolated databases on real engines, and the outside programs that they need.
// Where one is not available the test is skipped, or fails if CI=true.
package enginetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/tool"
)

// The tests of one package share an engine, which starts on first use and ends with the test binary.
var (
	sharedMongo      = shared(local.Mongo())
	sharedRedis      = shared(local.Redis())
	sharedClickHouse = shared(local.ClickHouse())
	sharedOIDC       = shared(local.Kind{Start: local.StartOIDC})
)

func shared(kind local.Kind) func(testing.TB) string {
	start := sync.OnceValues(func() (*local.Engine, error) { return kind.Start(context.Background(), local.Options{}) })
	return func(t testing.TB) string {
		t.Helper()
		if url := os.Getenv(kind.Variable); url != "" {
			return url
		}
		engine, err := start()
		Check(t, err)
		return engine.URL
	}
}

// MongoURL returns the URL of a MongoDB database that does not exist yet, and is dropped after the test.
func MongoURL(t testing.TB) string {
	t.Helper()
	return IsolateMongo(t, sharedMongo(t))
}

// RedisURL returns a Redis URL with a key_prefix of its own, whose keys are deleted after the test.
func RedisURL(t testing.TB) string {
	t.Helper()
	return isolateRedis(t, sharedRedis(t))
}

// ClickHouseURL returns the URL of a ClickHouse database that does not exist yet, and is dropped after the test.
func ClickHouseURL(t testing.TB) string {
	t.Helper()
	return isolateClickHouse(t, sharedClickHouse(t))
}

// OIDCIssuer returns the address of an OpenID provider. Tests share it, so each needs subjects of its own.
func OIDCIssuer(t testing.TB) string {
	t.Helper()
	return sharedOIDC(t)
}

// Start starts an engine or a topology for this test alone, to stop, kill or freeze, and kills it afterwards:
//
//	redis := enginetest.Start(t, local.StartRedis)
func Start[E interface{ Kill() error }](t testing.TB, start func(context.Context, local.Options) (E, error)) E {
	t.Helper()
	engine, err := start(t.Context(), local.Options{Dir: t.TempDir()})
	Check(t, err)
	t.Cleanup(func() {
		if err := engine.Kill(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

// Require returns the path of a tool, such as tool.Chromium().
func Require(t testing.TB, needed tool.Tool) string {
	t.Helper()
	path, err := needed.Path(t.Context())
	Check(t, err)
	return path
}

// Check ends the test on an error from package local or tool. A missing tool is a skip, noted for the summary
// that `make test` ends with; in CI it is a failure, as any other error is everywhere.
func Check(t testing.TB, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if !errors.Is(err, tool.ErrMissing) || os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	if failure := noteLeftOut(err); failure != nil {
		t.Fatal(failure)
	}
	t.Skip(err)
}

func noteLeftOut(reason error) error {
	path := os.Getenv(local.LeftOutVariable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, reason)
	return errors.Join(err, file.Close())
}
