package surface

import (
	"net/http"
	"regexp"
	"testing"

	"waypost/e2e/stack"
)

var (
	metricType = regexp.MustCompile(`(?m)^# TYPE (waypost_\w+) (\w+)$`)
	series     = regexp.MustCompile(`(?m)^(waypost_\w+)\{(.*)\} \S+$`)
	label      = regexp.MustCompile(`(\w+)="([^"]*)"`)
)

// openLabels have values that depend on the build or on the requests so far. Those of other labels are a fixed set.
var openLabels = map[string]bool{"le": true, "version": true, "route": true, "status": true}

func (f facts) addMetrics(t *testing.T, s *stack.Stack) {
	servers := map[string]*stack.Server{"standalone": s.Control}
	if s.Setup == stack.Cluster {
		servers = map[string]*stack.Server{"edge": s.Edges[0], "control": s.Control}
	}
	for name, server := range servers {
		text := stack.Client{Base: server.OpsURL}.Get(t, "/metrics").Expect(t, http.StatusOK).Body
		for _, m := range metricType.FindAllStringSubmatch(text, -1) {
			f.add("metric of %s %s: %s", name, m[1], m[2])
		}
		for _, m := range series.FindAllStringSubmatch(text, -1) {
			for _, l := range label.FindAllStringSubmatch(m[2], -1) {
				if openLabels[l[1]] {
					f.add("metric of %s %s{%s}", name, m[1], l[1])
				} else {
					f.add("metric of %s %s{%s}", name, m[1], l[0])
				}
			}
		}
	}
}
