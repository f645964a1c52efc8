package local_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/redis/go-redis/v9"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
)

func TestAnEngineComesBackOnItsPortWithItsData(t *testing.T) {
	engine := enginetest.Start(t, local.StartRedis)
	client := redis.NewClient(&redis.Options{Addr: engine.Addr})
	defer client.Close()
	ends := []func(*local.Engine) error{(*local.Engine).Kill, (*local.Engine).Stop}
	for round, end := range ends {
		enginetest.Check(t, client.Incr(t.Context(), "count").Err())
		enginetest.Check(t, end(engine))
		enginetest.Check(t, engine.Start(t.Context()))
		if count, err := client.Get(t.Context(), "count").Int(); err != nil || count != round+1 {
			t.Fatalf("round %d: count = %d, %v", round, count, err)
		}
	}
}

func TestAFrozenEngineIsSilentUntilThawed(t *testing.T) {
	engine := enginetest.Start(t, local.StartRedis)
	client := redis.NewClient(&redis.Options{Addr: engine.Addr, ReadTimeout: 200 * time.Millisecond, MaxRetries: -1})
	defer client.Close()
	ping := func(ctx context.Context) error { return client.Ping(ctx).Err() }

	enginetest.Check(t, engine.Freeze())
	if err := ping(t.Context()); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a ping while frozen gave %v, want a timeout", err)
	}
	enginetest.Check(t, engine.Thaw())
	enginetest.Check(t, engine.Await(t.Context(), ping))
}

func TestClickHouseOutlivesClientsThatDieDuringTheHandshake(t *testing.T) {
	engine := enginetest.Start(t, local.StartClickHouse)
	var hello proto.Buffer
	proto.ClientHello{Name: "test", ProtocolVersion: proto.Version, User: "default"}.Encode(&hello)
	for range 50 {
		conn, err := net.Dial("tcp", engine.Addr)
		enginetest.Check(t, err)
		_, sendErr := conn.Write(hello.Buf)
		_, readErr := conn.Read(make([]byte, 1)) // closing with the rest unread resets the connection
		enginetest.Check(t, errors.Join(sendErr, readErr, conn.Close()))
	}
	enginetest.Check(t, engine.Alive())
	enginetest.Check(t, engine.Kill())
	if err := engine.Alive(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("after a kill: %v", err)
	}
}

func TestASecondEngineOnOneFolderIsRefused(t *testing.T) {
	first := enginetest.Start(t, local.StartRedis)
	_, err := local.StartRedis(t.Context(), local.Options{Dir: first.Dir})
	if err == nil || !strings.Contains(err.Error(), "running already") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestAFailedStartQuotesTheLog(t *testing.T) {
	_, err := local.StartRedis(t.Context(), local.Options{Dir: t.TempDir(), AppendFsync: "sometimes"})
	if err == nil || !strings.Contains(err.Error(), "sometimes") {
		enginetest.Check(t, err)
		t.Error("Redis started with a bad setting")
	}
}

func TestAChildDiesWhenItsParentIsKilled(t *testing.T) {
	const role = "WAYPOST_TEST_BE_PARENT"
	if os.Getenv(role) != "" {
		child := exec.Command("sh", "-c", "echo started; exec sleep 600")
		child.Stdout = os.Stdout
		process, err := local.StartProcess(child)
		enginetest.Check(t, err)
		fmt.Println("watched")
		t.Fatal("the child ended by itself:", process.Wait())
	}

	output, input, err := os.Pipe()
	enginetest.Check(t, err)
	defer output.Close()
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.Stdout = append(os.Environ(), role+"=1"), input
	enginetest.Check(t, errors.Join(parent.Start(), input.Close(), output.SetReadDeadline(time.Now().Add(time.Minute))))
	var first, second string
	_, err = fmt.Fscan(output, &first, &second)
	enginetest.Check(t, errors.Join(err, parent.Process.Signal(syscall.SIGKILL)))
	_ = parent.Wait()

	// The pipe ends only when its last writer, the child, is gone.
	if rest, err := io.ReadAll(output); err != nil {
		t.Errorf("the child lives on: %v, after %q", err, rest)
	}
}
