package server

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

func connect(t testing.TB) (server net.Conn, client *net.TCPConn) {
	t.Helper()
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	if client, err = net.DialTCP("tcp", nil, tcp.Addr().(*net.TCPAddr)); err != nil {
		t.Fatal(err)
	}
	accepted, err := tcp.Accept()
	must(t, err)
	server, err = newConn(accepted)
	must(t, err)
	t.Cleanup(func() { _ = errors.Join(server.Close(), client.Close()) }) // a test may have closed them
	return server, client
}

func TestMoreThanTheKernelBuffersArrivesWholeBothWays(t *testing.T) {
	server, client := connect(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.Read(sent) // never fails
	go func() {
		_, _ = io.Copy(client, client) // a failure shows in what arrives
		_ = client.Close()
	}()
	written := make(chan error, 1)
	go func() {
		_, err := server.Write(sent)
		written <- errors.Join(err, server.(*conn).tcp().CloseWrite())
	}()
	got, err := io.ReadAll(server)
	if err := errors.Join(err, <-written); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%d of %d bytes came back: %v", len(got), len(sent), err)
	}
}

func TestDeadlinesEndAWait(t *testing.T) {
	server, _ := connect(t)
	if err := server.SetDeadline(time.Now().Add(50 * time.Millisecond)); err != nil {
		t.Fatal(err)
	}
	if _, err := server.Write(make([]byte, 64<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("writing to a client who does not read: %v", err)
	}
	if _, err := server.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("reading from a silent client: %v", err)
	}
}

func TestAResetIsAnError(t *testing.T) {
	server, client := connect(t)
	if err := errors.Join(client.SetLinger(0), client.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := server.Read(make([]byte, 1)); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("reading: %v", err)
	}
	if _, err := server.Write([]byte("x")); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("writing: %v", err)
	}
}

func TestAnExchangeAllocatesNothing(t *testing.T) {
	server, client := connect(t)
	buffer := make([]byte, 1)
	steps := []func([]byte) (int, error){client.Write, server.Read, server.Write, client.Read}
	if allocations := testing.AllocsPerRun(100, func() {
		for _, step := range steps {
			if _, err := step(buffer); err != nil {
				t.Fatal(err)
			}
		}
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// BenchmarkAnswering times a request and its answer. The client's share is the same in both.
func BenchmarkAnswering(b *testing.B) {
	server, client := connect(b)
	for name, c := range map[string]net.Conn{"socket": server, "net": server.(*conn).Conn} {
		b.Run(name, func(b *testing.B) {
			buffer := make([]byte, 256)
			steps := []func([]byte) (int, error){client.Write, c.Read, c.Write, client.Read}
			for b.Loop() {
				for _, step := range steps {
					if _, err := step(buffer); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
