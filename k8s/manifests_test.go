// Package k8s_test checks the Kubernetes manifests with kustomize and a real API server.
package k8s_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/edge"
	"waypost/shared/setting"
)

// manifest is one rendered object, with the fields that the tests look at.
type manifest struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name, Namespace string }
	Spec       struct{ Template struct{ Spec pod } }
	text       []byte
}

type pod struct {
	Grace      int         `yaml:"terminationGracePeriodSeconds"`
	Sidecars   []container `yaml:"initContainers"`
	Containers []container
}

type container struct {
	Name      string
	Env       []struct{ Name, Value string }
	Resources struct{ Limits struct{ Memory string } }
}

func (c container) setting(name string) string {
	for _, variable := range c.Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func render(t *testing.T, dir string) []manifest {
	output := enginetest.Output(t, exec.Command(enginetest.Require(t, tool.Kustomize()), "build", dir))
	var manifests []manifest
	for text := range strings.SplitSeq(output, "\n---\n") {
		m := manifest{text: []byte(text)}
		enginetest.Check(t, yaml.Unmarshal(m.text, &m))
		manifests = append(manifests, m)
	}
	return manifests
}

func edgeOf(t *testing.T, dir string) manifest {
	manifests := render(t, dir)
	return manifests[slices.IndexFunc(manifests, func(m manifest) bool { return m.Kind == "StatefulSet" })]
}

func TestARealAPIServerAcceptsEveryLayout(t *testing.T) {
	overlays, err := filepath.Glob("overlays/*")
	enginetest.Check(t, err)
	server := startAPIServer(t)
	// Applied one over the other, which also shows that an installation can move from the base to an overlay.
	for _, dir := range append([]string{"base"}, overlays...) {
		for _, m := range render(t, dir) {
			if err := server.apply(t.Context(), m); err != nil {
				t.Errorf("%s: %s %s: %v", dir, m.Kind, m.Metadata.Name, err)
			}
		}
	}

	mistakes := []struct{ right, wrong, complaint string }{
		{"readOnlyRootFilesystem", "readOnlyRoot", "readOnlyRoot"},
		{"allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "PodSecurity"},
	}
	for _, mistake := range mistakes {
		edge := edgeOf(t, "base")
		edge.text = bytes.ReplaceAll(edge.text, []byte(mistake.right), []byte(mistake.wrong))
		if err := server.apply(t.Context(), edge); err == nil || !strings.Contains(err.Error(), mistake.complaint) {
			t.Errorf("with %s the server said %v, so it would let that mistake through", mistake.wrong, err)
		}
	}
}

func TestAnEdgeFindsControlAndHasTimeToShipItsSpool(t *testing.T) {
	layouts := []struct {
		dir, controlURL string
		sidecars        int
	}{
		{"base", "http://127.0.0.1:8081", 1},
		{"overlays/split", "http://waypost-control:8081", 0},
	}
	for _, layout := range layouts {
		t.Run(layout.dir, func(t *testing.T) {
			pod := edgeOf(t, layout.dir).Spec.Template.Spec
			edge := pod.Containers[0]
			if got := edge.setting("WAYPOST_CONTROL_URL"); got != layout.controlURL || len(pod.Sidecars) != layout.sidecars {
				t.Errorf("the edge has %d sidecars and forwards to %q", len(pod.Sidecars), got)
			}
			needed, err := time.ParseDuration(edge.setting("WAYPOST_DRAIN_DELAY") + edge.setting("WAYPOST_SHUTDOWN_TIMEOUT"))
			if grace := time.Duration(pod.Grace) * time.Second; err != nil || grace <= needed {
				t.Errorf("the edge is killed after %v and may need %v (%v)", grace, needed, err)
			}
		})
	}
}

func TestAnEdgeHasMemoryForAllThatItsSettingsAdmit(t *testing.T) {
	const base, eachConnection = 256 << 20, 64 << 10 // as in docs/deployment.md
	for _, dir := range []string{"base", "overlays/split"} {
		t.Run(dir, func(t *testing.T) {
			container := edgeOf(t, dir).Spec.Template.Spec.Containers[0]
			for _, variable := range container.Env {
				t.Setenv(variable.Name, variable.Value)
			}
			var cfg edge.Config
			_, err := kong.Must(&cfg, kong.DefaultEnvars("WAYPOST")).Parse(nil)
			enginetest.Check(t, err)
			var limit setting.Bytes
			enginetest.Check(t, limit.UnmarshalText([]byte(container.Resources.Limits.Memory+"B")))
			if needed := base + cfg.CacheSize + setting.Bytes(cfg.MaxConnections+cfg.MaxViewers)*eachConnection; limit < needed {
				t.Errorf("the edge is killed at %v and may need %v", limit, needed)
			}
		})
	}
}
