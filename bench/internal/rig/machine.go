// Package rig starts what the benchmarks measure, puts each process on its cores, and reads what it used.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// Cores says where processes run, in taskset's notation.
type Cores struct {
	// Server is for the server being measured. Load is for this program and wrk.
	Server, Load string
	// Rest is for the engines and control. On a machine with two cores it is Load.
	Rest string
	All  string
}

// DivideCores shares out the cores that this program may use. The first and the last are
// seldom two threads of one physical core.
func DivideCores() (Cores, error) {
	self, err := procfs.Self()
	if err != nil {
		return Cores{}, fmt.Errorf("a local run needs Linux, to pin processes and read their CPU time; elsewhere use --url: %w", err)
	}
	status, err := self.NewStatus()
	if err != nil {
		return Cores{}, err
	}
	var all []string
	for _, core := range status.CpusAllowedList {
		all = append(all, strconv.FormatUint(core, 10))
	}
	if len(all) < 2 {
		return Cores{}, fmt.Errorf("a local run needs two cores, and has %d", len(all))
	}
	last := len(all) - 1
	return Cores{Server: all[0], Load: all[last], Rest: strings.Join(all[1:max(last, 2)], ","), All: strings.Join(all, ",")}, nil
}

// Pin moves every thread of a process to the cores.
func Pin(ctx context.Context, pid int, cores string) (err error) {
	var output []byte
	for range 5 { // taskset fails when a thread ends while it works
		if output, err = exec.CommandContext(ctx, "taskset", "--all-tasks", "--cpu-list", "--pid", cores, strconv.Itoa(pid)).CombinedOutput(); err == nil {
			return nil
		}
	}
	return fmt.Errorf("taskset: %w\n%s", err, output)
}

// DescribeMachine names the processor, the system and the compiler.
func DescribeMachine() string {
	text := fmt.Sprintf("%d cores, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return text
	}
	if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 {
		text = cpus[0].ModelName + ", " + text
	}
	if memory, err := proc.Meminfo(); err == nil && memory.MemTotal != nil {
		text += fmt.Sprintf(", %.1f GiB", float64(*memory.MemTotal)/(1<<20))
	}
	return text
}

// CPUSeconds is the processor time that a process has used, in its own code and in the kernel's.
func CPUSeconds(pid int) (float64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return stat.CPUTime(), err
}

// PeakMegabytes is the most memory that a process has had resident since ResetPeak, mapped files included.
func PeakMegabytes(pid int) (float64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM) / 1e6, err
}

// ResetPeak sets a process's peak to what it has resident now.
func ResetPeak(pid int) error {
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
}
