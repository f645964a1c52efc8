// Package stack runs the built programs on loopback, in either set-up, for end-to-end tests and benchmarks.
//
//	stack.Each(t, stack.Options{Edges: 2}, func(t *testing.T, s *stack.Stack) {
//		link := s.Client().Shorten(t, `{"url": "https://example.com"}`)
//		s.Edges[0].Client().Get(t, "/"+link.Key).Expect(t, 302)
//	})
package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
)

// Setup is one of the two ways to run Waypost.
type Setup string

// The set-ups.
const (
	Standalone Setup = "standalone"
	Cluster    Setup = "cluster"
)

// Secret is the --secret of every cluster that this package starts.
const Secret = "a secret for tests, of no use elsewhere"

// Options describe a stack. The zero value is a standalone with default settings.
type Options struct {
	Setup Setup
	// Edges is how many a cluster has; standalone has one.
	Edges int
	// Flags go to every server, EdgeFlags and ControlFlags to one plane. Standalone gets all three.
	Flags, EdgeFlags, ControlFlags []string
	// The engines of a cluster. Start fills those that are empty with databases of the test's own.
	MongoURL, RedisURL, ClickHouseURL string
	// Dir holds the data folders and the logs, and Bin the programs. Start fills those that are empty too.
	Dir, Bin string
	// EdgeCPUs and ControlCPUs pin the servers, in taskset's notation.
	EdgeCPUs, ControlCPUs string
	// Adjust, if set, may change the servers before they start.
	Adjust func(*Stack)
}

// Stack is one installation.
type Stack struct {
	Options
	// URL is the base URL, and that of the first edge.
	URL string
	// Control is the same server as the only edge in standalone.
	Edges   []*Server
	Control *Server
	// Transport is that of the stack's clients.
	Transport http.RoundTripper
}

// Launch starts a stack and waits until it is ready. The caller ends it with Kill, also after an error.
func Launch(ctx context.Context, o Options) (*Stack, error) {
	s, err := Plan(o)
	if err != nil {
		return s, err
	}
	if o.Adjust != nil {
		o.Adjust(s)
	}
	for _, server := range s.servers() {
		if err := server.Start(ctx); err != nil {
			return s, err
		}
	}
	return s, nil
}

// Plan chooses a stack's ports and flags, and starts nothing.
func Plan(o Options) (*Stack, error) {
	o.Setup = cmp.Or(o.Setup, Standalone)
	s := &Stack{Options: o}
	if o.Setup == Standalone {
		server, err := newServer(o.Dir, "waypost", o.EdgeCPUs, filepath.Join(o.Bin, "waypost"), "serve")
		if err != nil {
			return s, err
		}
		server.Args = slices.Concat(server.Args, []string{"--data-dir", server.DataDir, "--base-url", server.URL}, o.Flags, o.EdgeFlags, o.ControlFlags)
		s.URL, s.Edges, s.Control = server.URL, []*Server{server}, server
		return s, nil
	}
	control, err := newServer(o.Dir, "control", o.ControlCPUs, filepath.Join(o.Bin, "waypost-control"))
	if err != nil {
		return s, err
	}
	for i := range max(o.Edges, 1) {
		edge, err := newServer(o.Dir, fmt.Sprintf("edge-%d", i+1), o.EdgeCPUs, filepath.Join(o.Bin, "waypost-edge"))
		if err != nil {
			return s, err
		}
		s.Edges = append(s.Edges, edge)
	}
	s.URL, s.Control = s.Edges[0].URL, control
	common := slices.Concat(s.engineFlags(), []string{"--base-url", s.URL, "--secret", Secret}, o.Flags)
	control.Args = slices.Concat(control.Args, common, o.ControlFlags)
	for _, edge := range s.Edges {
		edge.Args = slices.Concat(edge.Args, common, []string{"--data-dir", edge.DataDir, "--control-url", control.URL}, o.EdgeFlags)
	}
	return s, nil
}

// StorageFlags point a command such as "waypost backup" at the stack's data.
func (s *Stack) StorageFlags() []string {
	if s.Setup == Standalone {
		return []string{"--data-dir", s.Control.DataDir}
	}
	return s.engineFlags()
}

func (s *Stack) engineFlags() []string {
	return []string{"--mongo-url", s.MongoURL, "--redis-url", s.RedisURL, "--clickhouse-url", s.ClickHouseURL}
}

// Client returns a client of the first edge, without a login.
func (s *Stack) Client() Client { return Client{Base: s.URL, Transport: s.Transport} }

// Kill ends every server at once.
func (s *Stack) Kill() (err error) {
	for _, server := range s.servers() {
		err = errors.Join(err, server.Kill())
	}
	return err
}

// servers lists control first, because it creates the schemas.
func (s *Stack) servers() []*Server {
	if s.Setup == Standalone || s.Control == nil {
		return s.Edges
	}
	return append([]*Server{s.Control}, s.Edges...)
}
