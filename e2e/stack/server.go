package stack

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"waypost/deploy/local"
)

// Server is one Waypost process. It keeps its ports, its folder and its log when it is started again.
type Server struct {
	// Process is nil before the first Start. It gives PID, Stop, Wait, Freeze and Thaw.
	*local.Process

	Name, URL, OpsURL, DataDir string
	// Args is the whole command line. A change shows at the next Start; of two values for a flag the last counts.
	Args []string
	// Env is added to its environment.
	Env []string

	logPath string
}

func newServer(dir, name, cpus string, command ...string) (*Server, error) {
	var addresses [2]string
	for i := range addresses {
		port, err := local.FreePort()
		if err != nil {
			return nil, err
		}
		addresses[i] = "127.0.0.1:" + strconv.Itoa(port)
	}
	if cpus != "" {
		command = append([]string{"taskset", "-c", cpus}, command...)
	}
	return &Server{
		Name: name, URL: "http://" + addresses[0], OpsURL: "http://" + addresses[1], DataDir: filepath.Join(dir, name),
		Args: append(command, "--listen", addresses[0], "--ops-listen", addresses[1]), logPath: filepath.Join(dir, name+".log"),
	}, os.MkdirAll(dir, 0o700)
}

// Start starts the server and waits until it is ready.
func (s *Server) Start(ctx context.Context) error {
	log, err := os.OpenFile(s.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	cmd := exec.Command(s.Args[0], s.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cleanEnvironment(), s.Env...), log, log
	process, err := local.StartProcess(cmd)
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}
	s.Process = process
	if err := s.Await(ctx, func(ctx context.Context) error { return local.Answers(ctx, s.OpsURL+"/readyz") }); err != nil {
		return fmt.Errorf("starting %s: %w\n%s", s.Name, err, s.tail())
	}
	return nil
}

// Kill is kill -9. It is harmless on a server that is not running.
func (s *Server) Kill() error {
	if s.Process == nil {
		return nil
	}
	return s.Process.Kill()
}

// Client returns a client of this server, without a login.
func (s *Server) Client() Client { return Client{Base: s.URL} }

// Output is all that the server has printed and logged.
func (s *Server) Output() string {
	text, _ := os.ReadFile(s.logPath) // none before the first start
	return string(text)
}

func (s *Server) tail() string {
	lines := strings.SplitAfter(s.Output(), "\n")
	return strings.Join(lines[max(len(lines)-25, 0):], "")
}

// Metric returns the sum of the metric's series that have all the labels, each written as `name="value"`.
func (s *Server) Metric(ctx context.Context, name string, labels ...string) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.OpsURL+"/metrics", http.NoBody)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	sum, found := 0.0, false
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		line := lines.Text()
		if (!strings.HasPrefix(line, name+" ") && !strings.HasPrefix(line, name+"{")) ||
			slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			continue
		}
		value, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
		if err != nil {
			return 0, err
		}
		sum, found = sum+value, true
	}
	if !found && lines.Err() == nil {
		return 0, fmt.Errorf("%s has no metric %s%v", s.Name, name, labels)
	}
	return sum, lines.Err()
}

// cleanEnvironment keeps the developer's own Waypost settings out of a test.
func cleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "WAYPOST_") })
}
