package faults

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"waypost/e2e/stack"
)

// memory returns how much the edge has resident.
func (t *trial) memory() int { return int(metric(t, t.server(edge), "process_resident_memory_bytes")) }

// checkGrowth fails if the edge's memory has grown by more than limit since it was before.
func (t *trial) checkGrowth(before, limit int) {
	now := t.memory()
	t.Logf("memory: %d MiB before, %d MiB under the fault", before>>20, now>>20)
	if now-before > limit {
		t.Errorf("memory grew by %d MiB, more than %d MiB", (now-before)>>20, limit>>20)
	}
}

// crowd opens connections to the edge, each of which sends text.
func (t *trial) crowd(count int, text string) []net.Conn {
	conns := make([]net.Conn, count)
	for i := range conns {
		conn, err := net.Dial("tcp", strings.TrimPrefix(t.server(edge).URL, "http://"))
		if errors.Is(err, syscall.EMFILE) {
			t.Skipf("this needs ulimit -n above %d", count)
		}
		t.must(err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, text)
		t.must(err)
		conns[i] = conn
	}
	return conns
}

func idleConnections(t *trial) func() {
	const count, eachAtMost = 10_000, 64 << 10
	before := t.memory()
	conns := t.crowd(count, "GET /health HTTP/1.1\r\nHost: waypost\r\n\r\n")
	for _, conn := range conns {
		t.must(conn.SetReadDeadline(time.Now().Add(hang)))
		response, err := http.ReadResponse(bufio.NewReaderSize(conn, 256), nil)
		t.must(err)
		t.must(response.Body.Close())
	}
	return func() {
		if open := metric(t, t.server(edge), "waypost_edge_connections"); open < count {
			t.Errorf("only %v connections stayed open", open)
		}
		t.checkGrowth(before, count*eachAtMost)
		for _, conn := range conns {
			t.must(conn.Close())
		}
	}
}

// slowClients send a byte a second of their headers, of a vote or of a body for control. The edge must hang up on them,
// and also on one that sends nothing, without an answer that it could take for that of a later request.
func slowClients(t *trial) func() {
	const count, eachAtMost = 500, 192 << 10
	const post = "POST %s HTTP/1.1\r\nHost: waypost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n{"
	before := t.memory()
	var conns []net.Conn
	for _, beginning := range []string{
		"GET /health HTTP/1.1\r\nHost: waypost\r\nPadding: ", fmt.Sprintf(post, t.work.pollPath("vote"), 4000), fmt.Sprintf(post, "/api/v1/links", 60_000),
	} {
		conns = append(conns, t.crowd(count, beginning)...)
	}
	silent := t.crowd(1, "")[0]
	var dribbling sync.WaitGroup
	t.Cleanup(dribbling.Wait)
	deadline := time.Now().Add(3 * hang)
	for _, conn := range conns {
		t.must(conn.SetWriteDeadline(deadline))
		dribbling.Go(func() {
			var err error
			for ; err == nil && t.Context().Err() == nil; time.Sleep(time.Second) {
				_, err = io.WriteString(conn, " ")
			}
			if errors.Is(err, os.ErrDeadlineExceeded) {
				t.ledger.breach("a slow client kept its connection for %v", 3*hang)
			}
		})
	}
	return func() {
		t.checkGrowth(before, len(conns)*eachAtMost)
		dribbling.Wait()
		t.must(silent.SetReadDeadline(deadline))
		if answer, err := io.ReadAll(silent); len(answer) > 0 || err != nil {
			t.Errorf("a client that sent nothing got %q and %v, want only the end of its connection", answer, err)
		}
	}
}

// floodUnknownKeys asks for more keys than the edge's cache has room for. Links
// that were visited before must then still be in memory, which shows when the edge has nothing else.
func floodUnknownKeys(t *trial) func() {
	const clients, each, growthAtMost = 32, 250, 64 << 20
	at, before := t.server(edge), t.memory()
	visitAll := func() {
		for _, l := range t.work.cold {
			if !t.work.visit(t.Context(), coldLinks, stack.Client{}, at, l) {
				t.Fatalf("%s does not serve %s", at.Name, l.Path())
			}
		}
	}
	visitAll()
	var flood sync.WaitGroup
	for range clients {
		flood.Go(func() {
			for range each {
				t.work.send(t.Context(), at, request{kind: unknownKeys, method: http.MethodGet, path: unknownPath(), want: http.StatusNotFound})
			}
		})
	}
	flood.Wait()
	return func() {
		t.checkGrowth(before, growthAtMost)
		wires := t.wiresOf(from(edge, mongo|redis))
		for _, w := range wires {
			w.Stop()
		}
		visitAll()
		for _, w := range wires {
			t.must(w.Start())
		}
	}
}
