package monitoring_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// prometheus is a real server that scrapes one stack.
type prometheus struct{ stack.Client }

// startPrometheus scrapes with the job names that the manual gives, many times a second.
func startPrometheus(t *testing.T, program string, s *stack.Stack) prometheus {
	jobs := map[string]*stack.Server{"waypost": s.Control}
	if s.Setup == stack.Cluster {
		jobs = map[string]*stack.Server{"waypost-edge": s.Edges[0], "waypost-control": s.Control}
	}
	config := "global: {scrape_interval: 500ms}\nscrape_configs:\n"
	for job, server := range jobs {
		config += fmt.Sprintf("- {job_name: %s, static_configs: [{targets: [%q]}]}\n", job, strings.TrimPrefix(server.OpsURL, "http://"))
	}
	dir, addr := t.TempDir(), enginetest.FreeAddr(t)
	path := filepath.Join(dir, "prometheus.yml")
	stack.Must(t, os.WriteFile(path, []byte(config), 0o600))
	server := enginetest.Serve(t, program, "--config.file", path, "--storage.tsdb.path", dir, "--web.listen-address", addr)
	stack.Must(t, server.Await(t.Context(), func(ctx context.Context) error { return local.Answers(ctx, "http://"+addr+"/-/ready") }))
	return prometheus{stack.Client{Base: "http://" + addr}}
}

// hasData ends the test if expr does not parse. NaN, which a quantile of nothing gives, is not data.
func (p prometheus) hasData(t *testing.T, expr string) bool {
	type answer struct {
		Data struct{ Result []struct{} }
	}
	numbers := url.Values{"query": {"(" + expr + ") > -Inf"}}
	return len(stack.Decode[answer](t, p.Get(t, "/api/v1/query?"+numbers.Encode()).Expect(t, http.StatusOK)).Data.Result) > 0
}

// ownMetrics lists Waypost's metrics, each histogram once.
func (p prometheus) ownMetrics(t *testing.T) (names []string) {
	type answer struct{ Data map[string][]struct{} }
	for name := range stack.Decode[answer](t, p.Get(t, "/api/v1/metadata").Expect(t, http.StatusOK)).Data {
		if strings.HasPrefix(name, "waypost_") {
			names = append(names, name)
		}
	}
	return names
}

// selectors returns the series that an expression reads, each with its label matchers.
func selectors(expr string) []string {
	return regexp.MustCompile(`\b(up|(waypost|process|go)_\w+)\b(\{[^}]*\})?`).FindAllString(expr, -1)
}
