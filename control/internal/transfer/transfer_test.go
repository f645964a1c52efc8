package transfer_test

import (
	"strings"
	"testing"

	"waypost/control/internal/app/apptest"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/links"
	"waypost/control/internal/transfer"
	"waypost/shared/account"
	"waypost/shared/fault"
)

func TestAnImportOverwritesNothingAndCanBeRepeated(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	s.Link(user, "mine")
	s.Link(s.User(), "theirs")
	const file = `key,url
new,https://example.com/new
,https://example.com/without-a-key
new,https://example.com/new
new,https://example.com/other
mine,https://example.com/other
theirs,https://example.com/
loop,https://short.example/loop
`
	for _, c := range []struct {
		name                       string
		dryRun                     bool
		created, unchanged, stored int
	}{{"a dry run", true, 2, 1, 1}, {"the import", false, 2, 1, 3}, {"the same import again", false, 0, 3, 3}} {
		report, err := s.Transfer.Import(ctx, user, strings.NewReader(file), transfer.ImportOptions{DryRun: c.dryRun})
		s.Must(err)
		stored, err := s.Links.List(ctx, user, links.Filter{})
		s.Must(err)
		if report.Created != c.created || report.Unchanged != c.unchanged || report.FailedCount != 4 || len(stored.Items) != c.stored {
			t.Errorf("%s leaves %d links, and reports %+v", c.name, len(stored.Items), report)
		}
	}
	viewer := s.Member(user, account.Viewer)
	s.Expect("a viewer imports", apptest.Err(s.Transfer.Import(ctx, viewer, strings.NewReader(file), transfer.ImportOptions{})), fault.Forbidden)
}

func TestAnExportHasPasswordHashesOnlyForEditors(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner := s.User()
	stored, err := s.Stores.Links.Get(ctx, s.Link(owner, "locked").ID)
	s.Must(err)
	locked := stored
	locked.PasswordHash, err = s.Access.HashPassword(ctx, "open sesame")
	s.Must(err)
	s.Must(s.Links.Replace(ctx, stored, locked))
	for role, want := range map[account.Role]bool{account.Editor: true, account.Viewer: false} {
		for _, format := range []linkfile.Format{"csv", "json"} {
			var file strings.Builder
			s.Must(s.Transfer.Export(ctx, s.Member(owner, role), links.Filter{}, format, &file))
			if !strings.Contains(file.String(), "locked") || strings.Contains(file.String(), locked.PasswordHash) != want {
				t.Errorf("as %s, the %s gets:\n%s", format, role, &file)
			}
		}
	}
}
