package surface

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

var record = flag.String("record", "", "first write testdata/`REVISION`.txt from the programs of that tag or commit")

// facts is a set of statements, such as "waypost serve --listen defaults to 127.0.0.1:8080".
type facts map[string]bool

func (f facts) add(format string, args ...any) { f[fmt.Sprintf(format, args...)] = true }

// requires joins a subject to an input that callers must give. Such a fact may go, but an old subject may not gain one.
const requires = " requires "

func (f facts) require(subject, input string) { f[subject+requires+input] = true }

func (f facts) sorted() []string { return slices.Sorted(maps.Keys(f)) }

func factsOf(lines string) facts {
	f := facts{}
	for line := range strings.Lines(lines) {
		f[strings.TrimSpace(line)] = true
	}
	return f
}

// breaks lists the ways in which a program written against released would fail today.
func breaks(released, today facts) (found []string) {
	for _, fact := range released.sorted() {
		if !today[fact] && !strings.Contains(fact, requires) {
			found = append(found, "no longer true: "+fact)
		}
	}
	for _, fact := range today.sorted() {
		if subject, _, ok := strings.Cut(fact, requires); ok && released[subject] && !released[fact] {
			found = append(found, "newly true: "+fact)
		}
	}
	return found
}

func survey(t *testing.T, r stack.Release) facts {
	f := facts{}
	f.addPackages(t, r.Source)
	f.addCommands(t, r.Bin)
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		s := stack.Start(t, stack.Options{Setup: setup, Bin: r.Bin})
		if setup == stack.Standalone { // both run the same handlers
			f.addAPI(t, s)
		}
		f.addPages(t, s)
		f.addMetrics(t, s)
	}
	return f
}

func TestWhatWasReleasedIsStillThere(t *testing.T) {
	if *record != "" {
		lines := strings.Join(survey(t, stack.BuildRelease(t, *record)).sorted(), "\n") + "\n"
		stack.Must(t, os.WriteFile(filepath.Join("testdata", *record+".txt"), []byte(lines), 0o644))
	}
	root, err := stack.Root(t.Context())
	stack.Must(t, err)
	today := survey(t, stack.Release{Source: root, Bin: stack.Bin(t)})
	releases, err := os.ReadDir("testdata")
	stack.Must(t, err)
	for _, release := range releases {
		lines, err := os.ReadFile(filepath.Join("testdata", release.Name()))
		stack.Must(t, err)
		for _, found := range breaks(factsOf(string(lines)), today) {
			t.Errorf("%s: %s", release.Name(), found)
		}
	}
}

func TestOnlyALossOrANewDemandIsABreak(t *testing.T) {
	released := factsOf("old\nold requires a\nold --size defaults to 1")
	for name, c := range map[string]struct {
		today string
		want  []string
	}{
		"an addition with its own demand": {today: "old\nold requires a\nold --size defaults to 1\nnew\nnew requires b"},
		"a demand dropped":                {today: "old\nold --size defaults to 1"},
		"another default":                 {today: "old\nold --size defaults to 2", want: []string{"no longer true: old --size defaults to 1"}},
		"a new demand":                    {today: "old\nold requires b\nold --size defaults to 1", want: []string{"newly true: old requires b"}},
	} {
		if got := breaks(released, factsOf(c.today)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
