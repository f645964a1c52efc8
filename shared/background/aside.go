package background

import (
	"os"
	"runtime"
	"sync"
	"time"
)

// raiseTimeout bounds the wait for GOMAXPROCS to change, which it cannot during a garbage collection.
const raiseTimeout = 10 * time.Millisecond

// secondThread is global because GOMAXPROCS is.
var secondThread struct {
	sync.Mutex
	users  int
	raised bool
}

// Aside runs work that cannot pause, such as a sync or a commit. If GOMAXPROCS is 1 it is 2 meanwhile, so that
// requests keep a thread and the kernel shares the core. To leave it at 2 would make every request dearer.
func Aside(work func() error) error {
	ready, done := make(chan struct{}), make(chan struct{})
	defer close(done)
	go func() {
		addThread()
		close(ready)
		<-done
		removeThread()
	}()
	select {
	case <-ready:
	case <-time.After(raiseTimeout):
	}
	return work()
}

func addThread() {
	secondThread.Lock()
	defer secondThread.Unlock()
	if secondThread.users++; runtime.GOMAXPROCS(0) == 1 {
		secondThread.raised = true
		runtime.GOMAXPROCS(2)
	}
}

func removeThread() {
	secondThread.Lock()
	defer secondThread.Unlock()
	if secondThread.users--; secondThread.users > 0 || !secondThread.raised {
		return
	}
	secondThread.raised = false
	if os.Getenv("GOMAXPROCS") == "1" {
		runtime.GOMAXPROCS(1)
	} else {
		runtime.SetDefaultGOMAXPROCS() // which goes on following the cores that the process is given
	}
}
