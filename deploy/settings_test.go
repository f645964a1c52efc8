package deploy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func TestEverySettingInTheDeploymentFilesExists(t *testing.T) {
	help := stack.Run(t, nil, "waypost-edge", "--help").Stdout + stack.Run(t, nil, "waypost-control", "--help").Stdout
	variable := regexp.MustCompile(`WAYPOST_[A-Z_]+`)
	for _, pattern := range []string{
		"Dockerfile", "compose/*.yaml", "compose/*.sh", "systemd/*", "../k8s/base/*", "../k8s/overlays/*/*", "../docs/deployment.md",
	} {
		paths, err := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			stack.Must(t, err)
			for _, name := range variable.FindAllString(string(text), -1) {
				if !strings.Contains(help, "$"+name+")") {
					t.Errorf("%s names %s, which no plane reads", path, name)
				}
			}
		}
	}
}
