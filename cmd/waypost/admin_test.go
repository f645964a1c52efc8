package main

import (
	"net/url"
	"os"
	"strings"
	"testing"
)

func TestAdminMakesNoInstallationInAMistakenFolder(t *testing.T) {
	dir := t.TempDir()
	admin := &adminCommands{Storage: storage{DataDir: dir}, BaseURL: &url.URL{Scheme: "http", Host: "localhost"}}
	err := usersCommand{}.Run(t.Context(), admin)
	if files, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "--data-dir") || len(files) > 0 {
		t.Errorf("it said %v, and left %v", err, files)
	}
}
