package local

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// Ports are drawn from below the range that kernels give to outgoing connections, so that none of those takes
// the port of a server between its end and its next start.
const firstPort, lastPort = 12000, 32000

// FreePort returns a loopback TCP port on which nothing listens. For as long as this program runs,
// no other call returns the same port, here or in another process.
func FreePort() (int, error) {
	for range 100 {
		if port := firstPort + rand.IntN(lastPort-firstPort); reserve(port) && isFree(port) {
			return port, nil
		}
	}
	return 0, errors.New("found no free port on loopback")
}

// reserve binds the UDP port of the same number as a lock, which the kernel releases when this program ends.
// The TCP port itself is unused until its server starts, and whenever a test stops that server.
func reserve(port int) bool {
	lock, err := net.ListenPacket("udp", loopback(port))
	if err != nil {
		return false
	}
	// The blocked read keeps the socket from being garbage collected, which would close it.
	go func() { _, _, _ = lock.ReadFrom(make([]byte, 1)) }()
	return true
}

// keptPort returns the port written in file, choosing one the first time. A replica set and a Redis Cluster
// store their members' addresses, so a data folder has to keep its port.
func keptPort(file string) (int, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		port, err := FreePort()
		if err != nil {
			return 0, err
		}
		return port, os.WriteFile(file, []byte(strconv.Itoa(port)+"\n"), 0o600)
	}
	if err != nil {
		return 0, err
	}
	port, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", file, err)
	}
	return port, nil
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

// becomesFree retries isFree for a short time. A child that is being started
// holds a copy of every open socket for a moment, also of the one that isFree has just closed.
func becomesFree(port int) bool {
	for range 20 {
		if isFree(port) {
			return true
		}
		time.Sleep(25 * time.Millisecond)
	}
	return false
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// accepts reports whether a server listens at addr. The drivers back off and log when none does.
func accepts(addr string) error {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	return conn.Close()
}
