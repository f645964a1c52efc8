package surface

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

// The parts of --help.
var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)*)(?: [-<\[].*)?$`)
	usageLine   = regexp.MustCompile(`Usage: .*`)
	argument    = regexp.MustCompile(`(\[?)<[\w-]+>`)
	demanded    = regexp.MustCompile(` (--[\w-]+)`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?--(\[no-\])?([\w-]+)(?:=(\S+))?(.*)$`)
	// A value in place of a placeholder, or a single word in the description.
	defaultValue = regexp.MustCompile(`^"?([0-9a-z][^"|]*)"?$`)
	defaultNote  = regexp.MustCompile(`\(default: ([^\s)]+)\)`)
	variable     = regexp.MustCompile(`\$WAYPOST_\w+`)
)

func (f facts) addCommands(t *testing.T, bin string) {
	help := func(command string) string {
		words := strings.Fields(command)
		r := stack.Run(t, []string{"COLUMNS=2000"}, filepath.Join(bin, words[0]), append(words[1:], "--help")...) // one line to a flag
		if r.ExitCode != 0 {
			t.Fatalf("%s --help: %+v", command, r)
		}
		return r.Stdout
	}
	commands := []string{"waypost-edge", "waypost-control"}
	for _, m := range commandLine.FindAllStringSubmatch(help("waypost"), -1) {
		commands = append(commands, "waypost "+m[1])
	}
	for _, command := range commands {
		f.addCommand(command, help(command))
	}
}

func (f facts) addCommand(command, help string) {
	f.add("%s", command)
	usage := usageLine.FindString(help)
	for i, m := range argument.FindAllStringSubmatch(usage, -1) {
		name := "argument " + strconv.Itoa(i+1)
		f.add("%s takes %s", command, name)
		if m[1] == "" {
			f.require(command, name)
		}
	}
	for _, m := range demanded.FindAllStringSubmatch(usage, -1) {
		f.require(command, m[1])
	}
	for _, m := range flagLine.FindAllStringSubmatch(help, -1) {
		short, negatable, name, value, description := m[1], m[2] != "", m[3], m[4], m[5]
		subject := command + " --" + name
		f.add("%s", subject)
		if negatable {
			f.add("%s --no-%s", command, name)
		}
		for _, other := range append(variable.FindAllString(description, -1), strings.Fields(short)...) {
			f.add("%s is also %s", subject, other)
		}
		for _, found := range [][]string{defaultValue.FindStringSubmatch(value), defaultNote.FindStringSubmatch(description)} {
			if found != nil {
				f.add("%s defaults to %s", subject, found[1])
			}
		}
	}
}
