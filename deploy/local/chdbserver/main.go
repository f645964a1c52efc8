// Command chdbserver runs libchdb.so, the library build of ClickHouse, as a server. It is a program of its own
// so that it can be killed like one, and so that nothing else has to be linked dynamically.
//
// Usage: chdbserver LIBRARY [ARGUMENTS OF clickhouse local]
package main

import (
	"errors"
	"fmt"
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
	if len(args) == 0 {
		return errors.New("give the path of libchdb.so")
	}
	runtime.LockOSThread() // ClickHouse keeps state in thread-local storage.
	library, err := purego.Dlopen(args[0], purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return err
	}
	var query func(argc int32, argv **byte) uintptr
	var failure func(result uintptr) string
	purego.RegisterLibFunc(&query, library, "chdb_query_cmdline")
	purego.RegisterLibFunc(&failure, library, "chdb_result_error")

	args[0] = "clickhouse"
	var argv []*byte
	for _, arg := range append(args, serveForever) {
		argv = append(argv, &[]byte(arg + "\x00")[0])
	}
	result := query(int32(len(argv)), &append(argv, nil)[0])
	runtime.KeepAlive(argv)
	return fmt.Errorf("the server ended: %s", failure(result))
}
