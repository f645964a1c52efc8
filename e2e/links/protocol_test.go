package links

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
)

// sendRaw writes a request as it is given, and returns the connection's answer.
func sendRaw(t *testing.T, c stack.Client, request string) *bufio.Reader {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.Base, "http://"))
	stack.Must(t, err)
	t.Cleanup(func() { stack.Must(t, conn.Close()) })
	_, err = io.WriteString(conn, request)
	stack.Must(t, errors.Join(err, conn.SetDeadline(time.Now().Add(time.Minute))))
	return bufio.NewReader(conn)
}

func http10GetsAPlainBody(t *testing.T, s *stack.Stack, _ stack.Client) {
	owner := s.SignUp(t, "exporter@example.com")
	long := owner.Shorten(t, `{"url": "example.com/`+strings.Repeat("a", 8000)+`"}`)
	for _, c := range []struct{ request, end, content string }{
		{"GET /", "</html>", "<form"},
		{"GET /api/v1/exports/links?format=csv", "", long.URL},
		{"HEAD /", "", ""},
	} {
		whole, err := io.ReadAll(sendRaw(t, owner, c.request+" HTTP/1.0\r\nAuthorization: Bearer "+owner.Token+"\r\n\r\n"))
		stack.Must(t, err)
		head, body, _ := strings.Cut(string(whole), "\r\n\r\n")
		if !strings.Contains(head, " 200 OK") || strings.Contains(head, "chunked") || !strings.Contains(body, c.content) || !strings.HasSuffix(strings.TrimSpace(body), c.end) {
			t.Errorf("%s gives\n%s\n\n%.200s", c.request, head, body)
		}
	}
}

func aHugeBodyIsRefusedBeforeItIsSent(t *testing.T, _ *stack.Stack, owner stack.Client) {
	for length, want := range map[int]int{1 << 30: http.StatusRequestEntityTooLarge, 256 << 20: http.StatusContinue} {
		request := fmt.Sprintf("POST /api/v1/imports HTTP/1.1\r\nHost: waypost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", length)
		response, err := http.ReadResponse(sendRaw(t, owner, request), nil)
		stack.Must(t, err)
		body, err := io.ReadAll(response.Body)
		stack.Must(t, errors.Join(err, response.Body.Close()))
		if response.StatusCode != want || (want != http.StatusContinue && !strings.Contains(string(body), "too_large")) {
			t.Errorf("%d bytes get %s %s, want %d", length, response.Status, body, want)
		}
	}
}
