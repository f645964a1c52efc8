// Package race keeps every part of the servers busy at once. `make race` runs it on programs built with the race detector,
// which can only report accesses that do happen.
package race
