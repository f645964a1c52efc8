package local

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"waypost/deploy/local/tool"
)

//go:embed clickhouse.xml
var clickHouseConfig string

//go:embed chdbserver/main.go
var chdbServerSource string

// StartClickHouse starts ClickHouse. URL and Addr are those of its native protocol.
func StartClickHouse(ctx context.Context, o Options) (*Engine, error) {
	path, err := tool.ClickHouse().Path(ctx)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	httpPort, err := FreePort()
	if err != nil {
		return nil, err
	}
	if e.argv, err = clickHouseCommand(ctx, path, e); err != nil {
		return nil, err
	}
	e.argv = append(e.argv, "--path="+filepath.Join(e.Dir, "data")+"/", "--listen_host=127.0.0.1", "--http_port="+strconv.Itoa(httpPort))
	e.URL = "clickhouse://" + e.Addr
	e.ready = func(ctx context.Context) error {
		if err := accepts(e.Addr); err != nil {
			return err
		}
		return Answers(ctx, "http://"+loopback(httpPort)+"/?query=SELECT+1")
	}
	return e.started(ctx)
}

func clickHouseCommand(ctx context.Context, path string, e *Engine) ([]string, error) {
	if filepath.Ext(path) != ".so" {
		config := filepath.Join(e.Dir, "config.xml")
		// Left to itself the program forks a watchdog, and signals would go to that.
		argv := []string{"env", "CLICKHOUSE_WATCHDOG_ENABLE=0", path, "server", "--config-file=" + config, "--", "--tcp_port=" + e.portText()}
		return argv, os.WriteFile(config, []byte(clickHouseConfig), 0o600)
	}
	innerPort, err := FreePort()
	if err != nil {
		return nil, err
	}
	// The cached build is named after its source, so a change to that builds it anew.
	name := fmt.Sprintf("chdbserver-%.6x", sha256.Sum256([]byte(chdbServerSource)))
	server, err := tool.Cached(ctx, name, "chdbserver", func(ctx context.Context, dir string) error {
		build := exec.CommandContext(ctx, "go", "build", "-o", dir+"/", "waypost/deploy/local/chdbserver")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build chdbserver: %w\n%s", err, output)
		}
		return nil
	})
	return []string{server, path, e.portText(), strconv.Itoa(innerPort)}, err
}
