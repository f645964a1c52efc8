package server

import (
	"errors"
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// tuneListener turns on TCP_INQ, which accepted sockets inherit. It also has the kernel keep a connection
// back for up to a second until its request is there, so that the first read seldom has to wait.
func tuneListener(listener net.Listener) error {
	tcp, ok := listener.(*net.TCPListener)
	if !ok {
		return nil
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return err
	}
	var optionErr error
	err = raw.Control(func(fd uintptr) {
		optionErr = errors.Join(
			unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_INQ, 1),
			unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT, 1),
		)
	})
	return errors.Join(err, optionErr)
}

// message is the arguments of recvmsg. With TCP_INQ the kernel adds how much is left to read, and counts the peer's close as one byte.
type message struct {
	header  unix.Msghdr
	vector  unix.Iovec
	control struct {
		unix.Cmsghdr
		left int32
	}
}

// receive reads without waiting. drained says that the poller will report whatever comes next. A short read alone
// does not show that, since the peer's close may have come with its data. At the end or on an error, it returns 0 and false.
func (m *message) receive(fd uintptr, p []byte) (n int, drained bool) {
	m.vector.Base, m.header.Iov, m.header.Control = &p[0], &m.vector, (*byte)(unsafe.Pointer(&m.control))
	m.vector.SetLen(len(p))
	m.header.SetIovlen(1)
	for {
		m.header.SetControllen(int(unsafe.Sizeof(m.control)))
		m.control.Type = 0
		got, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&m.header)), 0)
		switch errno {
		case 0:
			return int(got), got > 0 && m.control.Type == unix.TCP_CM_INQ && m.control.left == 0
		case unix.EINTR:
		default:
			return 0, errno == unix.EAGAIN
		}
	}
}
