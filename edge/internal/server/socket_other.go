//go:build !linux

package server

import (
	"io"
	"net"
	"syscall"
)

// socket reads and writes a connection. Its raw stays nil, so every request takes the ordinary way.
type socket struct {
	io.ReadWriter
	raw syscall.RawConn
}

func (s *socket) open(c net.Conn) error {
	s.ReadWriter = c
	return nil
}

func (*socket) endWithNextWrite() {}

func peerClosed(uintptr) bool { return false }

func tuneListener(net.Listener) error { return nil }

type message struct{}

func (*message) receive(uintptr, []byte) (n int, drained bool) { return 0, false }
