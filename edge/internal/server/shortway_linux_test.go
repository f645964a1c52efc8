package server

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"golang.org/x/sys/unix"
)

func TestOnlySimpleRequestsTakeTheShortWayAndAllAreCounted(t *testing.T) {
	s := start(t, listen(t), 1, tellWay)
	c, sent := dial(t, s), 0
	for request, want := range map[string]string{
		get("/short"):     "/short",
		get("/short?a=b"): "/short",
		get("/ordinary"):  "/ordinary",
		"GET /short HTTP/1.0\r\nHost: waypost\r\nConnection: keep-alive\r\n\r\n":               "/ordinary",
		"GET /short HTTP/1.1\r\nHost: waypost\r\nContent-Length: 2\r\n\r\nhi":                  "/ordinary",
		"POST /short HTTP/1.1\r\nHost: waypost\r\nContent-Length: 2\r\n\r\nhi":                 "/short",
		"POST /short HTTP/1.1\r\nHost: waypost\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n": "/ordinary",
		"POST /short HTTP/1.1\r\nHost: waypost\r\n\r\n":                                        "/ordinary",
		"GET /short HTTP/1.1\r\nHost: " + strings.Repeat("x", exchangeBytes) + "\r\n\r\n":      "/ordinary",
	} {
		if got := c.send(request).expect(http.StatusOK).Header.Get("Way"); got != want {
			t.Errorf("%.60q took the way %s", request, got)
		}
		if got := c.send(get("/short")).expect(http.StatusOK).Header.Get("Way"); got != "/short" {
			t.Errorf("after %.60q, the connection stayed on the way %s", request, got)
		}
		sent += 2
	}
	if counted := testutil.ToFloat64(s.metrics.requests[Redirect][http.StatusOK]); counted != float64(sent) {
		t.Errorf("%v of %d requests were counted", counted, sent)
	}
}

func TestAReadSaysWhetherAnotherIsNeeded(t *testing.T) {
	listener := listen(t)
	defer listener.Close()
	must(t, tuneListener(listener))
	client, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	defer client.Close()
	_, err = client.Write([]byte("ab"))
	must(t, err)
	accepted, err := listener.Accept()
	must(t, err)
	defer accepted.Close()
	raw, err := accepted.(*net.TCPConn).SyscallConn()
	must(t, err)
	must(t, raw.Control(func(fd uintptr) {
		for _, want := range []bool{false, true} {
			if n, drained := new(message).receive(fd, make([]byte, 1)); n != 1 || drained != want {
				t.Errorf("got %d bytes and %v, want 1 and %v", n, drained, want)
			}
		}
	}))
}

func TestACloseThatComesWithTheRequestIsNoticed(t *testing.T) {
	c := dial(t, start(t, listen(t), 1, tellWay))
	c.send(get("/short")).expect(http.StatusOK)
	raw, err := c.halfCloser.(*net.TCPConn).SyscallConn()
	must(t, err)
	must(t, raw.Control(func(fd uintptr) { // so that both are in one packet
		must(t, unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_CORK, 1))
	}))
	must(t, c.send(get("/short")).CloseWrite())
	c.expect(http.StatusOK)
	c.expectClose()
}

func TestNeitherWayAllocatesOnAKeptConnection(t *testing.T) {
	c := dial(t, start(t, listen(t), 1, tellWay))
	for _, way := range ways {
		request, answer := []byte(get(way)), make([]byte, 512)
		if allocations := testing.AllocsPerRun(1000, func() { c.exchange(request, answer) }); allocations != 0 {
			t.Errorf("%s: %v allocations a request", way, allocations)
		}
	}
}

// exchange sends a request whose answer comes in one piece.
func (c *client) exchange(request, answer []byte) {
	if _, err := c.Write(request); err != nil {
		c.t.Fatal(err)
	}
	if _, err := c.Read(answer); err != nil {
		c.t.Fatal(err)
	}
}

func TestTheLastAnswerArrivesAlthoughTheClientHasSentMore(t *testing.T) {
	c := dial(t, start(t, listen(t), 1, tellWay))
	c.send("GET /short HTTP/1.1\r\nHost: waypost\r\nConnection: close\r\n\r\n" + strings.Repeat("x", 2*exchangeBytes))
	if way := c.expect(http.StatusOK).Header.Get("Way"); way != "/short" {
		t.Errorf("it took the way %s", way)
	}
}
