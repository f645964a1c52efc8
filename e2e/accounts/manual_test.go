package accounts

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestTheManualsExamplesRun(t *testing.T) {
	for _, program := range []string{"sh", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the examples need %s", program)
		}
	}
	manual, err := os.ReadFile("../../docs/api.md")
	stack.Must(t, err)
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(manual, -1) {
		script += string(block[1])
	}
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		shell := exec.CommandContext(t.Context(), "sh", "-e")
		shell.Dir, shell.Stdin = t.TempDir(), strings.NewReader(strings.ReplaceAll(script, "http://localhost:8080", s.URL))
		output, err := shell.CombinedOutput()
		for _, want := range []string{"302 Found", `"title":"Spring sale"`, `"tz":"Europe/Berlin"`, `"max_visits":500`, `"error":"alias_taken"`, `"status":"disabled"`, `{"status":204}`} {
			if err != nil || !strings.Contains(string(output), want) {
				t.Fatalf("%v, looking for %s in:\n%s", err, want, output)
			}
		}
	})
}

func TestTheReferenceShowsARouteAndIsAccessible(t *testing.T) {
	tab := browser.Start(t).Open(t, browser.Profile{})
	tab.Visit(stack.Start(t, stack.Options{}).URL + "/api/v1/docs")
	tab.Click("#createLink summary")
	tab.Expect("#createLink", "expires_in")
	tab.Audit("api-reference")
}
