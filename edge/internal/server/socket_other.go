//go:build !linux

package server

import (
	"io"
	"net"
)

// socket reads and writes a connection.
type socket struct{ io.ReadWriter }

func (s *socket) open(c net.Conn) error {
	s.ReadWriter = c
	return nil
}
