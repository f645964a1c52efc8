package server

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket reads and writes a connection with recv and send. Package net goes through the kernel's
// layer for files, and prepares the scheduler for a call that blocks, which these never do.
type socket struct {
	// plain is set instead of raw for a connection that is not bare TCP.
	plain   net.Conn
	raw     syscall.RawConn
	in, out transfer
}

// transfer is a Read or a Write under way. attempt is kept because making it would allocate.
type transfer struct {
	data    []byte
	done    int
	errno   syscall.Errno
	last    bool
	attempt func(fd uintptr) (finished bool)
}

func (s *socket) open(c net.Conn) (err error) {
	tcp, ok := c.(*net.TCPConn)
	if !ok {
		s.plain = c
		return nil
	}
	s.in.attempt, s.out.attempt = s.in.receive, s.out.send
	s.raw, err = tcp.SyscallConn()
	return err
}

func (s *socket) Read(p []byte) (int, error) {
	if s.raw == nil {
		return s.plain.Read(p)
	}
	n, err := s.in.run(p, "recv", s.raw.Read)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	if s.raw == nil {
		return s.plain.Write(p)
	}
	return s.out.run(p, "send", s.raw.Write)
}

// endWithNextWrite makes the next Write the last, so that its data and the FIN go in one packet.
func (s *socket) endWithNextWrite() { s.out.last = true }

// run has Go's poller repeat the attempt until it is finished or the deadline passes.
func (t *transfer) run(data []byte, name string, poll func(func(uintptr) bool) error) (int, error) {
	t.data, t.done, t.errno = data, 0, 0
	err := poll(t.attempt)
	t.data = nil
	if err == nil && t.errno != 0 {
		err = os.NewSyscallError(name, t.errno)
	}
	return t.done, err
}

func (t *transfer) receive(fd uintptr) bool {
	t.call(unix.SYS_RECVFROM, fd, 0)
	return t.errno != unix.EAGAIN
}

func (t *transfer) send(fd uintptr) bool {
	flags := uintptr(unix.MSG_NOSIGNAL)
	if t.last {
		flags |= unix.MSG_MORE
	}
	for t.errno = 0; t.errno == 0 && t.done < len(t.data); {
		t.call(unix.SYS_SENDTO, fd, flags)
	}
	if t.last && t.errno == 0 {
		// Not left to close, which drops what is held back if the client has sent more.
		_, _, t.errno = unix.RawSyscall(unix.SYS_SHUTDOWN, fd, unix.SHUT_WR, 0)
	}
	return t.errno != unix.EAGAIN
}

func (t *transfer) call(number, fd, flags uintptr) {
	rest := t.data[t.done:]
	for t.errno = unix.EINTR; t.errno == unix.EINTR; {
		var n uintptr
		n, _, t.errno = unix.RawSyscall6(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(rest))), uintptr(len(rest)), flags, 0, 0)
		if t.errno == 0 {
			t.done += int(n)
		}
	}
}

// peerClosed reports whether the peer has closed its side, even behind data that is still unread.
func peerClosed(fd uintptr) bool {
	watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}
	n, err := unix.Poll(watched, 0)
	return err == nil && n > 0
}
