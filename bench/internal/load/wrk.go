package load

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"waypost/deploy/local/tool"
)

// Connections is how many every generator keeps open.
const Connections = 64

// answerTimeout is how long wrk waits for an answer.
const answerTimeout = 30 * time.Second

//go:embed script.lua
var replayScript string

// Burst is the result of one run at full load.
type Burst struct {
	Answered int64
	// Unanswered is the most requests that were under way when the generator hung up.
	Unanswered int64
	Elapsed    time.Duration
	P50, P99   time.Duration
}

// Wrk sends the script to base as fast as it is answered, for the duration from the first answer. It keeps its files in dir.
// wrk only checks that a status is below 400, so the caller checks what was stored.
func Wrk(ctx context.Context, dir, base string, script *Script, duration time.Duration) (Burst, error) {
	program, err := tool.Wrk().Path(ctx)
	if err != nil {
		return Burst{}, err
	}
	if err := writeScript(dir, base, script); err != nil {
		return Burst{}, err
	}
	connections := strconv.Itoa(Connections)
	wrk := exec.CommandContext(ctx, program, "--threads=1", "--connections="+connections, "--timeout="+answerTimeout.String(),
		fmt.Sprintf("--duration=%.0fs", (answerTimeout+duration).Seconds()), "--script=script.lua", base,
		"--", "starts", "rests", strconv.Itoa(rand.IntN(1<<30)), connections)
	wrk.Dir = dir
	output, err := runFromFirstAnswer(wrk, duration)
	if err != nil {
		return Burst{}, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	return readWrk(output, script.Status)
}

// runFromFirstAnswer interrupts wrk the duration after its script has reported an answer, and returns its output.
// On a busy machine, the TLS handshakes alone can outlast a short round.
func runFromFirstAnswer(wrk *exec.Cmd, duration time.Duration) (string, error) {
	pipe, err := wrk.StdoutPipe()
	if err != nil {
		return "", err
	}
	wrk.Stderr = wrk.Stdout
	if err := wrk.Start(); err != nil {
		return "", err
	}
	var output strings.Builder
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		output.WriteString(lines.Text() + "\n")
		if lines.Text() == "answered" {
			defer time.AfterFunc(duration, func() { _ = wrk.Process.Signal(os.Interrupt) }).Stop()
		}
	}
	return output.String(), wrk.Wait()
}

func writeScript(dir, base string, script *Script) error {
	address, err := url.Parse(base)
	if err != nil {
		return err
	}
	var starts, rests strings.Builder
	for _, path := range script.Paths {
		starts.WriteString(script.start(path) + "|")
	}
	for _, visitor := range script.Visitors {
		rests.WriteString(script.rest(address.Host, visitor) + "|")
	}
	for name, text := range map[string]string{"script.lua": replayScript, "starts": starts.String(), "rests": rests.String()} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return err
}

func readWrk(output string, status int) (Burst, error) {
	var answered, micros, refused, broken, p50, p99 int64
	_, line, _ := strings.Cut(output, "\nresult ")
	if _, err := fmt.Sscan(line, &answered, &micros, &refused, &broken, &p50, &p99); err != nil {
		return Burst{}, fmt.Errorf("reading wrk's output: %w\n%s", err, output)
	}
	wrong := refused
	if status >= http.StatusBadRequest {
		wrong = answered - refused
	}
	if answered == 0 || wrong > 0 || broken > 0 {
		return Burst{}, fmt.Errorf("of %d answers, %d were not %d, and %d connections failed", answered, wrong, status, broken)
	}
	return Burst{
		Answered: answered, Unanswered: Connections, Elapsed: time.Duration(micros) * time.Microsecond,
		P50: time.Duration(p50) * time.Microsecond, P99: time.Duration(p99) * time.Microsecond,
	}, nil
}
