package enginetest

import (
	"bytes"
	"os/exec"
	"strconv"
	"testing"

	"waypost/deploy/local"
)

// FreeAddr returns a loopback address on which nothing listens.
func FreeAddr(t testing.TB) string {
	t.Helper()
	port, err := local.FreePort()
	Check(t, err)
	return "127.0.0.1:" + strconv.Itoa(port)
}

// Serve runs a program until the test ends, and shows the end of its output if the test failed.
func Serve(t testing.TB, program string, args ...string) *local.Process {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	process, err := local.StartProcess(cmd)
	Check(t, err)
	t.Cleanup(func() {
		if err := process.Kill(); err != nil {
			t.Error(err)
		} else if t.Failed() {
			t.Logf("%s said:\n%s", program, output.Bytes()[max(0, output.Len()-2000):])
		}
	})
	return process
}

// Output runs cmd, which must succeed, and returns its standard output.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &complaints)
	}
	return string(output)
}
