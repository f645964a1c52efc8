//go:build !linux

package server

import (
	"io"
	"net"
)

// socket reads and writes a connection.
type socket struct{ io.ReadWriter }

func (s *socket) open(tcp *net.TCPConn) error {
	s.ReadWriter = tcp
	return nil
}
