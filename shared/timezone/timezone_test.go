package timezone_test

import (
	"archive/zip"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"waypost/shared/timezone"
)

func TestEveryZoneLoadsInAnyLetterCase(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	zones, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer zones.Close()
	for _, file := range zones.File {
		for _, typed := range []string{file.Name, strings.ToLower(file.Name), " " + strings.ToUpper(strings.ReplaceAll(file.Name, "_", " "))} {
			if zone, ok := timezone.Load(typed); !ok || !strings.EqualFold(zone.String(), file.Name) {
				t.Errorf("%q gave %v, want %s", typed, zone, file.Name)
			}
		}
	}
}

func TestWhatIsNoZoneIsRefused(t *testing.T) {
	for _, name := range []string{"Local", "local", "Mars/Olympus", "../etc/passwd", "Europe"} {
		if zone, ok := timezone.Load(name); ok {
			t.Errorf("%q gave %v", name, zone)
		}
	}
}
