package settings

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

var servers = map[string][]string{"edge": {"waypost-edge"}, "control": {"waypost-control"}, "standalone": {"waypost", "serve"}}

func TestTheManualListsEveryFlagAndWhoTakesIt(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	stack.Must(t, err)
	headings := map[string][]string{
		"Every server": {"edge", "control", "standalone"}, "Engines": {"edge", "control", "standalone"},
		"The edge": {"edge", "standalone"}, "Only waypost-edge": {"edge"}, "Control": {"control", "standalone"},
	}
	documented := map[string]map[string]string{"edge": {}, "control": {}, "standalone": {}}
	for _, section := range strings.Split(string(manual), "\n## ") {
		heading, body, _ := strings.Cut(section, "\n")
		for _, row := range regexp.MustCompile("(?m)^\\| `--([a-z-]+)` \\| (.*?) \\|").FindAllStringSubmatch(body, -1) {
			for _, server := range headings[heading] {
				documented[server][row[1]] = row[2]
			}
		}
	}
	for server, command := range servers {
		help := stack.Run(t, nil, command[0], append(command[1:], "--help")...).Stdout
		var flags []string
		for _, m := range regexp.MustCompile(`(?m)^ {6}--(?:\[no-\])?([a-z-]+)(?:="?([0-9a-z][^"\s|]*)"?\s)?`).FindAllStringSubmatch(help, -1) {
			flag, standard := m[1], m[2]
			if flag == "version" {
				continue
			}
			flags = append(flags, flag)
			if variable := "$WAYPOST_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_")); !strings.Contains(help, variable+")") {
				t.Errorf("%s: --%s is not also %s", server, flag, variable)
			}
			if standard != "" && documented[server][flag] != "`"+standard+"`" {
				t.Errorf("%s: --%s is %s by default, and the manual says %s", server, flag, standard, documented[server][flag])
			}
		}
		if listed := slices.Sorted(maps.Keys(documented[server])); !slices.Equal(slices.Sorted(slices.Values(flags)), listed) {
			t.Errorf("%s takes\n%v\nand the manual lists\n%v", server, slices.Sorted(slices.Values(flags)), listed)
		}
	}
}

func TestABadValueStopsTheStartAndNamesItsSetting(t *testing.T) {
	good := []string{"WAYPOST_LISTEN=127.0.0.1:0", "WAYPOST_OPS_LISTEN=127.0.0.1:0", "WAYPOST_ACME_URL=https://127.0.0.1:1/dir"}
	for variable, named := range map[string]string{
		"WAYPOST_LISTEN=8080":                     "--listen",
		"WAYPOST_BASE_URL=go.example.com":         "--base-url",
		"WAYPOST_BASE_URL=https://example.com/go": "--base-url",
		"WAYPOST_TLS=on":                          "--tls",
		"WAYPOST_TLS=auto":                        "--base-url",
		"WAYPOST_TLS_CERT=alone.pem":              "--tls-key",
		"WAYPOST_HTTP_LISTEN=127.0.0.1:0":         "--http-listen",
		"WAYPOST_ACME_URL=http://127.0.0.1:1/dir": "--acme-url",
		"WAYPOST_ACME_EMAIL=nobody":               "--acme-email",
		"WAYPOST_SECRET=short":                    "--secret",
		"WAYPOST_TRUSTED_PROXIES=everyone":        "--trusted-proxies",
		"WAYPOST_ANONYMOUS=some":                  "--anonymous",
		"WAYPOST_LINK_TTL=a year":                 "--link-ttl",
		"WAYPOST_CACHE_SIZE=lots":                 "--cache-size",
		"WAYPOST_SPOOL_SIZE=1KiB":                 "--spool-size",
		"WAYPOST_LOG_LEVEL=loud":                  "--log-level",
		"WAYPOST_GEOIP_DB=missing.mmdb":           "--geoip-db",
		"WAYPOST_REDIS_URL=redis://127.0.0.1:0":   "--mongo-url",
	} {
		if got := stack.Run(t, append(good, variable), "waypost", "serve"); got.ExitCode == 0 || !strings.Contains(got.Stderr, named) {
			t.Errorf("%s: exit code %d, and %q does not name %s", variable, got.ExitCode, got.Stderr, named)
		}
	}
	for program, named := range map[string]string{"waypost-edge": "--secret", "waypost-control": "--base-url"} {
		if got := stack.Run(t, good, program); got.ExitCode == 0 || !strings.Contains(got.Stderr, named) {
			t.Errorf("%s without settings: exit code %d, and %q does not name %s", program, got.ExitCode, got.Stderr, named)
		}
		if got := stack.Run(t, nil, program, "--version"); got.ExitCode != 0 || !strings.HasPrefix(got.Stdout, program+" ") {
			t.Errorf("%s --version gives %+v", program, got)
		}
	}
}

func TestTwoServersCannotShareAFolder(t *testing.T) {
	dir := stack.Start(t, stack.Options{}).Control.DataDir
	got := stack.Run(t, nil, "waypost", "serve", "--listen=127.0.0.1:0", "--ops-listen=127.0.0.1:0", "--data-dir", dir)
	if got.ExitCode == 0 || !strings.Contains(got.Stderr, filepath.Join(dir, "spool")) {
		t.Errorf("the second one: %+v", got)
	}
}
