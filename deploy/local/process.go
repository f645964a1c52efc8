package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// stopTimeout is how long a process may take over SIGTERM before it is killed.
const stopTimeout = time.Minute

// Process is a child that cannot outlive this program. It has its own process group, so Ctrl-C reaches only
// the parent, which can then stop its children in order.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
}

// StartProcess starts cmd.
func StartProcess(cmd *exec.Cmd) (*Process, error) {
	if err := passOnFileLimit(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	cancel, err := afterExit(`kill -s KILL -- "-$0"`, strconv.Itoa(cmd.Process.Pid))
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		cancel()
		close(p.exited)
	}()
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the end, and reports an exit status other than zero.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Stop asks the process to end, also a frozen one, and waits until it has. Stopping twice is harmless.
func (p *Process) Stop() error {
	if err := errors.Join(p.signal(syscall.SIGTERM), p.Thaw()); err != nil {
		return err
	}
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopTimeout):
		return errors.Join(fmt.Errorf("%s was killed: it had not stopped after %s", p.cmd.Path, stopTimeout), p.Kill())
	}
}

// Kill is kill -9, and waits until the process is gone.
func (p *Process) Kill() error {
	if err := p.signal(syscall.SIGKILL); err != nil {
		return err
	}
	<-p.exited
	return nil
}

// Freeze suspends the process: its connections stay open, and nothing answers on them.
func (p *Process) Freeze() error { return p.signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (p *Process) Thaw() error { return p.signal(syscall.SIGCONT) }

func (p *Process) signal(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("signal %s: %w", p.cmd.Path, err)
	}
	return nil
}

// afterExit has a shell run script, with arg as $0, when this program ends in any way, kill -9 included.
// The shell waits on a pipe that the kernel closes then. Unlike a parent-death signal, this works on macOS too.
func afterExit(script, arg string) (cancel func(), err error) {
	shell := exec.Command("/bin/sh", "-c", "read -r _ || { "+script+"; }", arg)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	// Besides reaping the shell, this keeps the pipe from being garbage collected, which would close it.
	go func() { _ = shell.Wait() }()
	return func() { _, _ = pipe.Write([]byte("\n")) }, nil
}

// passOnFileLimit lets children keep the raised limit on open files that Go gives itself: the runtime
// restores the old one for them unless the program has set a limit. MongoDB opens a file for each index.
func passOnFileLimit() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}
