package commands

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"waypost/deploy/local"
	"waypost/e2e/stack"
)

func TestTheDemoIsAliveAndLeavesNothingBehind(t *testing.T) {
	address, temporary := freeAddress(t), t.TempDir()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	stack.Must(t, err)
	defer log.Close()
	cmd := exec.Command(filepath.Join(stack.Bin(t), "waypost"), "demo", "--listen", address)
	// The demo must not use the stores that the environment names.
	cmd.Env = []string{"TMPDIR=" + temporary, "WAYPOST_DATA_DIR=" + filepath.Join(temporary, "real"), "WAYPOST_MONGO_URL=mongodb://" + freeAddress(t)}
	cmd.Stdout, cmd.Stderr = log, log
	demo, err := local.StartProcess(cmd)
	stack.Must(t, err)
	t.Cleanup(func() { _ = demo.Kill() })

	var printed []string
	stack.Eventually(t, func() error {
		output, _ := os.ReadFile(log.Name())
		if printed = regexp.MustCompile(`(?s)made up.*Email +(\S+).*Password +(\S+).*export (\S+) (\S+)\n`).FindStringSubmatch(string(output)); printed == nil {
			return fmt.Errorf("the demo printed no login: %s", output)
		}
		return nil
	})
	visitor := stack.Client{Base: "http://" + address}
	visitor.Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email": %q, "password": %q}`, printed[1], printed[2])).Expect(t, http.StatusOK)
	visitor.Get(t, "/launch").Expect(t, http.StatusFound)
	visitor.Get(t, "/lecture").Expect(t, http.StatusOK)

	sh := shell{t, printed[3:]}
	for _, l := range sh.links() {
		if sh.match(l.URL, `^https://(\w+\.)?example\.(com|org)/`); l.Clicks == 0 {
			t.Errorf("/%s has no clicks", l.Key)
		}
	}
	sh.match(sh.run("stats", "launch"), `(?s)Clicks: \d,\d{3} .*COUNTRY +CLICKS +CONVERSIONS[^\n]*\nUS `)
	poll := sh.match(sh.run("polls"), `(\S+) .* ranked +open +412 `)[1]
	sh.run("polls", "vote", poll, "1")
	sh.match(sh.run("polls", "results", poll), "Voters: 413")

	stack.Must(t, demo.Stop())
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}
