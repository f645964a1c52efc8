package background

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

func oneThread(t testing.TB) {
	t.Setenv("GOMAXPROCS", "1")
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestPausesLetThePollerWakeAReader(t *testing.T) {
	oneThread(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	received := make(chan struct{}, 1)
	go func() {
		for b := make([]byte, 1); ; received <- struct{}{} {
			if _, err := reader.Read(b); err != nil {
				return
			}
		}
	}()
	var turns Turns
	defer turns.Close()
	pauses := make([]int, 101)
	for i := range pauses {
		if _, err := writer.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		for ; len(received) == 0; pauses[i]++ {
			turns.ends = time.Now()
			turns.Pause()
		}
		<-received
	}
	// One poll may wake both goroutines in either order, so it can take two pauses. The median
	// counts, because the system may suspend the reader's thread in the middle of a read.
	if slices.Sort(pauses); pauses[len(pauses)/2] > 2 {
		t.Errorf("the reader ran after these numbers of pauses: %v", pauses)
	}
}

func TestAsideHasASecondThreadUntilTheLastWorkEnds(t *testing.T) {
	oneThread(t)
	await := func(threads, users int) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			secondThread.Lock()
			gotThreads, gotUsers := runtime.GOMAXPROCS(0), secondThread.users
			secondThread.Unlock()
			if gotThreads == threads && gotUsers == users {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("%d threads for %d users, want %d for %d", gotThreads, gotUsers, threads, users)
			}
		}
	}
	failure := errors.New("the disk is full")
	if err := Aside(func() error {
		err := Aside(func() error { await(2, 2); return failure })
		await(2, 1)
		return err
	}); !errors.Is(err, failure) {
		t.Errorf("got %v, want the work's error", err)
	}
	await(1, 0)
}

func BenchmarkPause(b *testing.B) {
	oneThread(b)
	var turns Turns
	defer turns.Close()
	for b.Loop() {
		turns.ends = time.Now()
		turns.Pause()
	}
}
