package deploy_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

// newEnv runs a copy of new-env.sh, and returns the lines that it writes.
func newEnv(t *testing.T) []string {
	script := adapted(t, "compose/new-env.sh")
	enginetest.Output(t, exec.Command("sh", script))
	if exec.Command("sh", script).Run() == nil {
		t.Error("a second run replaced the passwords")
	}
	env, err := os.ReadFile(filepath.Join(filepath.Dir(script), ".env"))
	enginetest.Check(t, err)
	return strings.Fields(string(env))
}

func composeConfig(t *testing.T, env []string) *exec.Cmd {
	cmd := exec.Command(enginetest.Require(t, tool.Compose()),
		"--file", "compose/compose.yaml", "--env-file", os.DevNull, "config", "--format", "json")
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	return cmd
}

func TestEveryComposeServiceIsCheckedAndKeptOnLoopback(t *testing.T) {
	var project struct {
		Services map[string]struct {
			Healthcheck struct{ Test []string }
			Environment map[string]string
			Logging     struct{ Driver string }
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
			Volumes []struct{ Type, Source string }
		}
	}
	enginetest.Check(t, json.Unmarshal([]byte(enginetest.Output(t, composeConfig(t, newEnv(t)))), &project))

	if project.Services["mongodb"].Environment["GLIBC_TUNABLES"] != "glibc.pthread.rseq=1" {
		t.Error("MongoDB would refuse to start on Linux 6.19")
	}
	for _, name := range []string{"edge", "control", "mongodb", "redis", "clickhouse", "prometheus", "grafana"} {
		service := project.Services[name]
		if len(service.Healthcheck.Test) == 0 {
			t.Errorf("%s has no health check", name)
		}
		if service.Logging.Driver != "local" {
			t.Errorf("%s logs without a limit", name)
		}
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.HostIP)
			}
		}
		for _, volume := range service.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("%s mounts what is not there: %v", name, err)
			}
		}
	}
}

func TestComposeHasNoDefaultForAnySecret(t *testing.T) {
	env := newEnv(t)
	for i, line := range env {
		name, _, _ := strings.Cut(line, "=")
		if name == "WAYPOST_BASE_URL" {
			continue
		}
		output, err := composeConfig(t, slices.Delete(slices.Clone(env), i, i+1)).CombinedOutput()
		if err == nil || !strings.Contains(string(output), name) {
			t.Errorf("without %s: %v\n%.300s", name, err, output)
		}
	}
}

func TestClickHousesLargeLogTablesExpireOrAreOff(t *testing.T) {
	var config struct {
		Tables []struct {
			XMLName xml.Name
			Remove  bool   `xml:"remove,attr"`
			TTL     string `xml:"ttl"`
		} `xml:",any"`
	}
	text, err := os.ReadFile("compose/clickhouse/logs.xml")
	enginetest.Check(t, errors.Join(err, xml.Unmarshal(text, &config)))
	bounded := map[string]bool{}
	for _, table := range config.Tables {
		bounded[table.XMLName.Local] = table.Remove || table.TTL != ""
	}
	for _, name := range []string{"query_log", "part_log", "text_log", "trace_log", "metric_log", "asynchronous_metric_log"} {
		if !bounded[name] {
			t.Errorf("%s grows for ever", name)
		}
	}
}

// Compose is never run here, so its role follows the manual's.
func TestComposeLetsTheEdgeReadWhatTheManualLists(t *testing.T) {
	manual, err := os.ReadFile("../docs/engines.md")
	enginetest.Check(t, err)
	script, err := os.ReadFile("compose/mongodb/ready.js")
	enginetest.Check(t, err)
	var collections []string
	for _, match := range regexp.MustCompile(`"collection": ("\w+")`).FindAllStringSubmatch(string(manual), -1) {
		collections = append(collections, match[1])
	}
	if want := "collections = [" + strings.Join(collections, ", ") + "]"; !strings.Contains(string(script), want) {
		t.Errorf("ready.js should say %s", want)
	}
}
