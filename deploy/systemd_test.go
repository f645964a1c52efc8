// Package deploy_test checks the deployment files with the programs that read them.
package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

// adapted writes a copy of a file for this machine, with each old text replaced by the new one after it.
func adapted(t *testing.T, path string, oldNew ...string) string {
	text, err := os.ReadFile(path)
	enginetest.Check(t, err)
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(string(text), oldNew[i]) {
			t.Fatalf("%s no longer holds %q", path, oldNew[i])
		}
	}
	copied := filepath.Join(t.TempDir(), filepath.Base(path))
	enginetest.Check(t, os.WriteFile(copied, []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o644))
	return copied
}

func TestTheUnitIsValidAndConfined(t *testing.T) {
	analyze := enginetest.Require(t, tool.SystemdAnalyze())
	unit := adapted(t, "systemd/waypost.service", "/usr/local/bin/waypost", "/bin/true")
	checkUnit(t, analyze, unit, "15")
	enginetest.Check(t, os.Mkdir(unit+".d", 0o755))
	enginetest.Check(t, os.Rename(adapted(t, "systemd/https.conf"), filepath.Join(unit+".d", "https.conf")))
	checkUnit(t, analyze, unit, "17")
}

func checkUnit(t *testing.T, analyze, unit, mostExposure string) {
	// An unknown directive is only a warning, so the output counts too.
	output, err := exec.Command(analyze, "verify", unit).CombinedOutput()
	if err != nil || strings.Contains(string(output), "waypost.service") {
		t.Errorf("verify: %v\n%s", err, output)
	}
	// Exposure runs from 0 to 100, and a unit without hardening has over 90.
	enginetest.Output(t, exec.Command(analyze, "security", "--offline=true", "--threshold="+mostExposure, unit))
}
