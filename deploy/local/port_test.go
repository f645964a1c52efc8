package local

import (
	"runtime"
	"testing"
)

// Drawn at random, 600 of the 20,000 ports would nearly always hold a repeat.
func TestAPortIsGivenOutOnce(t *testing.T) {
	given := map[int]bool{}
	for i := range 600 {
		port, err := FreePort()
		if err != nil || given[port] {
			t.Fatalf("call %d returned %d, %v; given before: %v", i, port, err, given[port])
		}
		given[port] = true
	}
	runtime.GC()
	for port := range given {
		if reserve(port) {
			t.Fatalf("port %d is no longer reserved", port)
		}
	}
}
