package commands

import (
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"waypost/e2e/stack"
	"waypost/shared/page/qr/qrtest"
)

func campaignLinks(sh shell, s *stack.Stack, owner stack.Client) {
	sh.run("utm", "save", "News", "--source", "news", "--term", "x")
	sh.run("utm", "save", "news", "--medium", "email", "--term", "")
	sh.match(sh.run("utm"), `\nNews +news +email *$`)
	sh.run("shorten", "example.com/", "-a", "two", "--utm-template", "news", "--tag", "old")
	sh.run("shorten", "example.com/", "-a", "one")
	sh.match(sh.run("utm", "delete", "NEWS"), "Deleted News")

	sh.match(sh.run("edit", "one", "two", "--add-tag", "new", "--remove-tag", "old", "--disabled", "--json"), `(?s)^\[.*"one".*"two"`)
	sh.match(sh.run("tags"), `TAG\n +2  new$`)
	sh.match(sh.run("list", "--status", "disabled", "--sort", "key"), `(?s)/one .*/two .*\?utm_source=news&utm_medium=email`)
	if file := sh.run("export", "two"); !strings.Contains(file, "/two") || strings.Contains(file, "/one") {
		sh.Errorf("the export holds:\n%s", file)
	}

	logo, code := filepath.Join(sh.TempDir(), "logo.png"), filepath.Join(sh.TempDir(), "code.png")
	stack.Must(sh, os.WriteFile(logo, qrtest.Logo(8, 4, color.Black), 0o600))
	sh.match(sh.run("logo", "upload", logo), "8 by 4")
	sh.run("logo", "download", logo)
	sh.run("qr", "one", "-o", code, "--color", "003366", "--margin", "2", "--size", "300", "--logo", "--track")
	saved, err := os.ReadFile(code)
	stack.Must(sh, err)
	qrtest.Expect(sh, saved, s.URL+"/one?wp_qr")
	sh.run("logo", "delete")
	sh.match(sh.exit(1, "qr", "one", "-o", code, "--logo").Stderr, "no logo")

	team := stack.Decode[struct{ ID string }](sh, owner.Post(sh, "/api/v1/workspaces", `{"name": "Team"}`).Expect(sh, http.StatusCreated))
	sh.run("move", "one", "two", "--to", team.ID)
	if moved := sh.links("--workspace", team.ID); len(moved) != 2 {
		sh.Errorf("%d links were moved, want 2", len(moved))
	}
}
