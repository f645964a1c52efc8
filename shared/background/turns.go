// Package background keeps long work from delaying requests, above all in a process that has one core.
//
// Go's scheduler has no priorities. It polls the network only when no goroutine can run, or every 10 ms, and
// takes as long to notice a thread that waits for the disk. So work either takes short Turns, or runs Aside.
package background

import (
	"os"
	"time"
)

const (
	// shortestTurn is what a request may have to wait for, and is long against the few microseconds that a pause costs.
	shortestTurn = 200 * time.Microsecond
	// A turn lasts at least this fraction of the pause before it, so that no load can starve the work.
	pausePerTurn = 4
	longestTurn  = 10 * time.Millisecond
)

// Turns cuts one goroutine's work into short turns. The zero value is ready, and must be closed.
type Turns struct {
	ends time.Time
	// The pipe is opened at the first pause.
	reader, writer *os.File
}

// Pause returns at once while the turn lasts. Then it waits until the goroutines that can run have done so, and
// the network has been polled. It costs a reading of the clock, so call it every few microseconds or less often.
func (t *Turns) Pause() {
	now := time.Now()
	if t.ends.IsZero() {
		t.ends = now.Add(shortestTurn)
	}
	if now.Before(t.ends) {
		return
	}
	if t.awaitPoller() != nil {
		time.Sleep(shortestTurn) // as when the process is out of file descriptors
	}
	resumed := time.Now()
	t.ends = resumed.Add(min(max(resumed.Sub(now)/pausePerTurn, shortestTurn), longestTurn))
}

// awaitPoller queues behind the requests, by waiting for a pipe as they do for their sockets.
// runtime.Gosched would not let the poller run, and a timer that fires goes ahead of every waiting goroutine.
func (t *Turns) awaitPoller() (err error) {
	if t.reader == nil {
		if t.reader, t.writer, err = os.Pipe(); err != nil {
			return err
		}
	}
	raw, err := t.reader.SyscallConn()
	if err != nil {
		return err
	}
	var signal [1]byte
	var written int
	if err := raw.Read(func(uintptr) (done bool) {
		if written > 0 {
			return true
		}
		written, err = t.writer.Write(signal[:])
		return err != nil
	}); err != nil {
		return err
	}
	if err == nil {
		_, err = t.reader.Read(signal[:])
	}
	return err
}

// Close releases the pipe.
func (t *Turns) Close() {
	if t.reader != nil {
		_, _ = t.reader.Close(), t.writer.Close() // the pipe holds nothing that could be lost
	}
	*t = Turns{}
}
