package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"waypost/deploy/local"
	"waypost/shared/secret"
)

type clusterCommand struct {
	DataDir          string `help:"Where everything is kept, in the folder cluster." env:"WAYPOST_DATA_DIR" default:"waypost-data"`
	Bin              string `help:"The folder that holds waypost-edge and waypost-control." default:"bin"`
	Listen           string `help:"The edge's address." env:"WAYPOST_LISTEN" default:"127.0.0.1:8080"`
	OpsListen        string `help:"The edge's ops address." env:"WAYPOST_OPS_LISTEN" default:"127.0.0.1:9180"`
	ControlListen    string `help:"Control's address." default:"127.0.0.1:8081"`
	ControlOpsListen string `help:"Control's ops address." default:"127.0.0.1:9181"`
	BaseURL          string `help:"The public URL; by default localhost on the edge's port." env:"WAYPOST_BASE_URL"`
}

func (c clusterCommand) Run(ctx context.Context) (err error) {
	if err := c.checkAddresses(); err != nil {
		return err
	}
	// A folder apart from standalone's, so that neither ships the other's spool.
	dir := filepath.Join(c.DataDir, "cluster")
	key := secret.Key(os.Getenv("WAYPOST_SECRET"))
	if key == "" {
		if key, err = secret.KeyInFolder(dir); err != nil {
			return err
		}
	}

	fmt.Println("Starting MongoDB, Redis and ClickHouse in", dir)
	attempts := startEngines(ctx, local.Options{Dir: dir})
	defer func() { err = errors.Join(err, errors.Join(eachEngine(attempts, (*local.Engine).Stop)...)) }()
	env := append(os.Environ(), "WAYPOST_SECRET="+string(key), "WAYPOST_BASE_URL="+c.BaseURL, "WAYPOST_DATA_DIR="+dir)
	for _, a := range attempts {
		err = errors.Join(err, a.err)
		env = append(env, a.kind.Setting+"="+a.url)
	}
	if err != nil {
		return err
	}
	return c.runPlanes(ctx, slices.Clip(env))
}

// checkAddresses fails before anything starts if a port is taken, and settles the base URL.
func (c *clusterCommand) checkAddresses() error {
	for _, addr := range []string{c.Listen, c.OpsListen, c.ControlListen, c.ControlOpsListen} {
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			return fmt.Errorf("is Waypost running already? %w", err)
		}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	_, port, err := net.SplitHostPort(c.Listen)
	if c.BaseURL == "" {
		c.BaseURL = "http://localhost:" + port
	}
	return err
}

// runPlanes starts control first, because it creates the schemas, and stops the edge first, so that it can
// finish forwarded requests and ship its spool.
func (c clusterCommand) runPlanes(ctx context.Context, env []string) (err error) {
	control, err := c.startPlane(ctx, "waypost-control", c.ControlListen, c.ControlOpsListen, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopPlane("waypost-control", control)) }()
	edge, err := c.startPlane(ctx, "waypost-edge", c.Listen, c.OpsListen, append(env, "WAYPOST_CONTROL_URL=http://"+c.ControlListen))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopPlane("waypost-edge", edge)) }()

	fmt.Printf("\nWaypost is running at %[1]s. Ctrl-C stops it. Shorten a link:\n\n"+
		"  curl %[1]s/createURL -d url=https://example.com/a/long/page\n\n", c.BaseURL)
	select {
	case <-ctx.Done():
	case <-control.Exited():
	case <-edge.Exited():
	}
	return nil
}

func (c clusterCommand) startPlane(ctx context.Context, name, listen, ops string, env []string) (*local.Process, error) {
	program, err := filepath.Abs(filepath.Join(c.Bin, name))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "--listen", listen, "--ops-listen", ops)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, os.Stdout, os.Stderr
	plane, err := local.StartProcess(cmd)
	if err != nil {
		return nil, err
	}
	ready := func(ctx context.Context) error { return local.Answers(ctx, "http://"+ops+"/readyz") }
	if err := plane.Await(ctx, ready); err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", name, err), plane.Stop())
	}
	return plane, nil
}

func stopPlane(name string, plane *local.Process) error {
	if err := errors.Join(plane.Stop(), plane.Wait()); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
