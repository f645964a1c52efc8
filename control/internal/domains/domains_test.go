package domains_test

import (
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestADomainBelongsToOneWorkspaceAtATime(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin, user := s.Admin(), s.User()
	for _, c := range []struct {
		name            string
		actor           access.Actor
		host, workspace string
		want            fault.Code
	}{
		{"by a user", user, "go.example", "", fault.Forbidden},
		{"a URL", admin, "https://go.example/", "", fault.InvalidRequest},
		{"the default domain", admin, "short.example", "", fault.InvalidRequest},
		{"for an unknown workspace", admin, "go.example", "unknown", fault.InvalidRequest},
		{"a new one", admin, " Go.Example", user.Workspace, ""},
		{"one that is taken", admin, "go.example", "", fault.Conflict},
	} {
		s.Expect(c.name, apptest.Err(s.Domains.Add(ctx, c.actor, c.host, c.workspace)), c.want)
	}
	s.Expect("checking it", s.Domains.Check(ctx, "go.example:443"), "")
	s.Must(s.Domains.Remove(ctx, admin, "go.example"))
	s.Expect("checking it once removed", s.Domains.Check(ctx, "go.example"), fault.NotFound)
	s.Expect("giving it to another workspace", apptest.Err(s.Domains.Add(ctx, admin, "go.example", "")), "")
	hosts, err := s.Domains.Hosts(ctx)
	s.Must(err)
	s.Expect("its new workspace uses it", apptest.Err(s.Domains.OwnedBy(ctx, hosts, admin.Workspace, "go.example")), "")
	s.Expect("its old workspace uses it", apptest.Err(s.Domains.OwnedBy(ctx, hosts, user.Workspace, "go.example")), fault.InvalidRequest)
}

func TestALinkMayNotLeadToAShortLinkOrABlockedHost(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin := s.Admin()
	s.Must(apptest.Err(s.Domains.Add(ctx, admin, "go.example", "")))
	s.Must(apptest.Err(s.Abuse.BlockHost(ctx, admin, "bad.example", "")))
	hosts, err := s.Domains.Hosts(ctx)
	s.Must(err)
	for address, want := range map[string]fault.Code{
		"https://example.com/abc":          "",
		"https://short.example/":           "",
		"https://short.example/app/login":  "",
		"https://short.example:8443/abc":   "",
		"https://notbad.example/":          "",
		"https://short.example/abc":        fault.InvalidURL,
		"https://short.example/app/../abc": fault.InvalidURL,
		"https://go.example/abc":           fault.InvalidURL,
		"https://www.bad.example/":         fault.InvalidURL,
	} {
		d, err := link.ParseDestination(address)
		s.Must(err)
		s.Expect(address, hosts.Allow(d), want)
	}
}

func TestOwnersAndAdministratorsSayWhereADomainsRootLeads(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin, owner := s.Admin(), s.Team()
	s.Must(apptest.Err(s.Domains.Add(ctx, admin, "go.example", owner.Workspace)))
	for _, c := range []struct {
		name  string
		actor access.Actor
		root  string
		want  fault.Code
	}{
		{"an owner", owner, "https://example.com/a", ""},
		{"an administrator", admin, "https://example.com/b", ""},
		{"an editor", s.Member(owner, account.Editor), "https://example.com/c", fault.Forbidden},
		{"another user", s.User(), "https://example.com/d", fault.NotFound},
		{"a loop", owner, "https://go.example/", fault.InvalidURL},
	} {
		s.Expect(c.name, apptest.Err(s.Domains.Edit(ctx, c.actor, "go.example", domains.Input{RootURL: input.Set(c.root)})), c.want)
	}
	if all, err := s.Domains.List(ctx, owner); err != nil || len(all) != 1 || all[0].RootURL != "https://example.com/b" {
		t.Errorf("got %v, %v; want the administrator's edit", all, err)
	}
}
