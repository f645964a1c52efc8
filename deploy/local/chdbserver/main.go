// Command chdbserver runs libchdb.so, the library build of ClickHouse, as a server. It is a program of its own
// so that it can be killed like one, and so that nothing else has to be linked dynamically.
//
// Usage: chdbserver LIBRARY PORT INNER_PORT [ARGUMENTS OF clickhouse local]
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"

	"github.com/ebitengine/purego"
)

// The library listens only while a query runs, so the last one never ends.
const serveForever = "--query=SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; " +
	"SELECT sleepEachRow(1) FROM system.numbers SETTINGS max_block_size=1 FORMAT Null"

func main() {
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "chdbserver:", err)
		os.Exit(1)
	}
}

func serve(args []string) error {
	if len(args) < 3 {
		return errors.New("give the path of libchdb.so and two ports")
	}
	front, err := net.Listen("tcp", "127.0.0.1:"+args[1])
	if err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- relayAll(front, "127.0.0.1:"+args[2]) }()
	go func() { ended <- run(args[0], append([]string{"clickhouse", "--tcp_port=" + args[2]}, args[3:]...)) }()
	return <-ended
}

func run(path string, args []string) error {
	runtime.LockOSThread() // ClickHouse keeps state in thread-local storage.
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return err
	}
	var query func(argc int32, argv **byte) uintptr
	var failure func(result uintptr) string
	purego.RegisterLibFunc(&query, library, "chdb_query_cmdline")
	purego.RegisterLibFunc(&failure, library, "chdb_result_error")

	var argv []*byte
	for _, arg := range append(args, serveForever) {
		argv = append(argv, &[]byte(arg + "\x00")[0])
	}
	result := query(int32(len(argv)), &append(argv, nil)[0])
	runtime.KeepAlive(argv)
	return fmt.Errorf("the server ended: %s", failure(result))
}

func relayAll(front net.Listener, inner string) error {
	for {
		client, err := front.Accept()
		if err != nil {
			return err
		}
		go relay(client, inner)
	}
}

// relay ends the library's side of a connection in good order, however the client's side ends. Unlike the real server,
// the library aborts when a client resets its connection during the handshake, as one that is killed may do.
func relay(client net.Conn, inner string) {
	defer client.Close()
	server, err := net.Dial("tcp", inner)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server)
	_, _ = io.Copy(io.Discard, server)
}
