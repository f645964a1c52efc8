// Package local runs MongoDB, Redis and ClickHouse on this machine without containers, on free loopback ports,
// for `make run-cluster`, the tests and the benchmarks. Nothing that it starts outlives the program.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Options say where and how an engine runs.
type Options struct {
	// Dir holds its data and its log. Empty is a temporary folder, removed when this program ends.
	Dir string
	// CPUs pins it, in taskset's notation ("0", "2-3"). Linux only.
	CPUs string
	// AppendFsync is Redis's setting of that name. Empty is "always".
	AppendFsync string
}

// Engine is one server. Its Process is the latest one started. It is not safe for concurrent use.
type Engine struct {
	*Process

	URL  string // in the driver's form, without a database
	Addr string // the host and port in URL
	Dir  string

	port  int
	cpus  string
	argv  []string
	ready func(context.Context) error
}

// newEngine prepares an engine's folder and port. The caller fills in the rest and starts it.
func newEngine(o Options) (*Engine, error) {
	dir, err := o.folder()
	if err != nil {
		return nil, err
	}
	port, err := keptPort(filepath.Join(dir, "port"))
	if err != nil {
		return nil, err
	}
	return &Engine{Addr: loopback(port), Dir: dir, port: port, cpus: o.CPUs}, nil
}

func (o Options) folder() (string, error) {
	if o.Dir != "" {
		if err := os.MkdirAll(o.Dir, 0o700); err != nil {
			return "", err
		}
		return filepath.Abs(o.Dir)
	}
	dir, err := os.MkdirTemp("", "waypost-engine-")
	if err != nil {
		return "", err
	}
	// The pause lets the engine, which is killed at the same moment, stop writing.
	_, err = afterExit(`sleep 1; rm -rf -- "$0"`, dir)
	return dir, err
}

// Start starts a stopped or killed engine again, on the same port and data, and waits until it answers.
func (e *Engine) Start(ctx context.Context) error {
	if !becomesFree(e.port) {
		return fmt.Errorf("%s, the address of the engine in %s, is in use: is it running already?", e.Addr, e.Dir)
	}
	log, err := os.OpenFile(e.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	argv := e.argv
	if e.cpus != "" {
		argv = append([]string{"taskset", "--cpu-list", e.cpus}, argv...)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.Dir, log, log
	process, err := StartProcess(cmd)
	if err != nil {
		return err
	}
	e.Process = process
	if err := e.Await(ctx, e.ready); err != nil {
		return errors.Join(fmt.Errorf("start %s: %w\n%s", filepath.Base(e.argv[0]), err, e.logTail()), e.Kill())
	}
	return nil
}

// Alive returns nil while the engine runs, and otherwise how it ended and what it last logged.
func (e *Engine) Alive() error {
	select {
	case <-e.Exited():
		return fmt.Errorf("the engine at %s ended with %s\n%s", e.URL, e.cmd.ProcessState, e.logTail())
	default:
		return nil
	}
}

// started is the last step of each constructor.
func (e *Engine) started(ctx context.Context) (*Engine, error) {
	if err := e.Start(ctx); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Engine) portText() string { return strconv.Itoa(e.port) }

func (e *Engine) logPath() string { return filepath.Join(e.Dir, "engine.log") }

func (e *Engine) logTail() string {
	log, err := os.ReadFile(e.logPath())
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("the end of %s:\n%s", e.logPath(), log[max(0, len(log)-3000):])
}
