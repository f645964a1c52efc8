// Package monitoring_test holds the dashboards, the alerts and their manual to the metrics that Waypost really has.
package monitoring_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

const (
	prometheusDir = "../../deploy/prometheus/"
	manual        = "../../docs/monitoring.md"
)

// query is a PromQL expression and the alert or panel that it belongs to.
type query struct{ owner, expr string }

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	stack.Must(t, err)
	return string(text)
}

func alerts(t *testing.T) (queries []query) {
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	stack.Must(t, yaml.Unmarshal([]byte(read(t, prometheusDir+"alerts.yml")), &file))
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, query{rule.Alert, rule.Expr})
		}
	}
	if len(queries) == 0 {
		t.Fatal("found no alert")
	}
	return queries
}

// panels returns the queries of every dashboard, with Grafana's variables filled in.
func panels(t *testing.T) (queries []query) {
	paths, err := filepath.Glob("../../deploy/grafana/dashboards/*.json")
	stack.Must(t, err)
	variables := strings.NewReplacer("$__rate_interval", "1m", "$__range", "1h")
	for _, path := range paths {
		var dashboard struct {
			Title  string
			Panels []struct {
				Title   string
				Targets []struct{ Expr string }
			}
		}
		stack.Must(t, json.Unmarshal([]byte(read(t, path)), &dashboard))
		for _, panel := range dashboard.Panels {
			if len(panel.Targets) == 0 {
				t.Errorf("%s: %s has no query", dashboard.Title, panel.Title)
			}
			for _, target := range panel.Targets {
				queries = append(queries, query{dashboard.Title + ": " + panel.Title, variables.Replace(target.Expr)})
			}
		}
	}
	if len(queries) == 0 {
		t.Fatal("found no panel")
	}
	return queries
}

func TestPromtoolPasses(t *testing.T) {
	promtool := enginetest.Require(t, tool.Promtool())
	// Debian builds Prometheus without Kubernetes discovery, so that one line cannot be checked.
	discovery := regexp.MustCompile(`kubernetes_sd_configs: .*`)
	kubernetes := filepath.Join(t.TempDir(), "kubernetes.yml")
	stack.Must(t, os.WriteFile(kubernetes, []byte(discovery.ReplaceAllString(read(t, prometheusDir+"kubernetes.yml"), "")), 0o600))

	for _, args := range [][]string{
		{"check", "config", "prometheus.yml"}, {"check", "config", "--syntax-only", kubernetes}, {"test", "rules", "alerts_test.yml"},
	} {
		cmd := exec.Command(promtool, args...)
		cmd.Dir = prometheusDir
		enginetest.Output(t, cmd)
	}
}

func TestEveryAlertHasAUnitTestAndAdvice(t *testing.T) {
	unitTests, advice := read(t, prometheusDir+"alerts_test.yml"), read(t, manual)
	for _, alert := range alerts(t) {
		if !strings.Contains(unitTests, "alertname: "+alert.owner+"\n") {
			t.Errorf("%s has no unit test", alert.owner)
		}
		if !strings.Contains(advice, "### "+alert.owner+"\n") {
			t.Errorf("%s has no section in %s", alert.owner, manual)
		}
	}
}
