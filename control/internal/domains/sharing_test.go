package domains_test

import (
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestASharedDomainServesEachWorkspaceForAsLongAsItIsOpenToIt(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin, owner, guest, last := s.Admin(), s.Team(), s.Team(), s.Team()
	s.Must(apptest.Err(s.Domains.Add(ctx, admin, "go.example", owner.Workspace)))
	edit := func(actor access.Actor, in domains.Input) error {
		return apptest.Err(s.Domains.Edit(ctx, actor, "go.example", in))
	}
	with := func(workspaces ...string) domains.Input { return domains.Input{SharedWith: input.Set(workspaces)} }
	onIt := links.Input{URL: input.Set("example.com"), Domain: input.Set("go.example")}

	s.Expect("a link before it is shared", apptest.Err(s.Links.Create(ctx, guest, onIt)), fault.InvalidRequest)
	s.Expect("sharing by its owner", edit(owner, with(guest.Workspace)), fault.Forbidden)
	s.Expect("sharing with nobody known", edit(admin, with("unknown")), fault.InvalidRequest)
	s.Must(edit(admin, with(guest.Workspace, last.Workspace)))
	s.Must(edit(owner, domains.Input{RootURL: input.Set("example.com")}))
	s.Expect("a guest's edit", edit(guest, domains.Input{RootURL: input.Set("example.org")}), fault.Forbidden)
	l, err := s.Links.Create(ctx, guest, onIt)
	s.Must(err)
	expect := func(when string, status links.Status, listed int) {
		t.Helper()
		got, err := s.Links.Get(ctx, guest, l.ID)
		s.Must(err)
		if open, err := s.Domains.List(ctx, guest); err != nil || got.Status != status || len(open) != listed {
			t.Errorf("%s, the guest's link is %s and its domains are %+v, %v", when, got.Status, open, err)
		}
	}
	stored := func() link.Domain {
		d, err := s.Stores.Domains.Get(ctx, "go.example")
		s.Must(err)
		return d
	}
	s.Pass(apptest.Day)
	s.Must(s.Domains.Share(ctx, admin, "go.example", guest.Workspace, false))
	expect("once it is closed", links.CutOff, 0)
	s.Must(s.Domains.Share(ctx, admin, "go.example", guest.Workspace, true))
	expect("once it is open again", links.Active, 1)

	block := func(d *link.Domain) { d.SetBlock(link.DirectBlock, true) }
	if s.Must(s.Domains.ChangeEach(ctx, guest.Workspace, block)); stored().Block != nil {
		t.Error("a guest's block took the owner's addresses")
	}
	s.Must(s.Domains.Leave(ctx, owner.Workspace))
	if expect("without its owner", links.Active, 1); stored().RootURL != "" || stored().Workspace != "" {
		t.Errorf("the owner left %+v", stored())
	}
	s.Expect("a guest's edit without an owner", edit(guest, domains.Input{RootURL: input.Set("example.org")}), fault.Forbidden)
	s.Must(apptest.Err(s.Domains.Add(ctx, admin, "go.example", last.Workspace)))
	expect("under a new owner", links.Active, 1)
	s.Must(s.Domains.Leave(ctx, guest.Workspace))
	s.Must(s.Domains.Leave(ctx, last.Workspace))
	if d := stored(); !d.Former() {
		t.Errorf("without any workspace it is %+v", d)
	}
}

func TestADomainsFilesAreChecked(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	admin := s.Admin()
	s.Must(apptest.Err(s.Domains.Add(ctx, admin, "go.example", "")))
	for field, in := range map[string]domains.Input{
		"apple_app_site_association": {AppleAppSiteAssociation: input.Set("<html>")},
		"assetlinks_json":            {AssetLinks: input.Set("[")},
		"robots_txt":                 {Robots: input.Set(strings.Repeat("#", link.MaxDomainFile+1))},
	} {
		if _, err := s.Domains.Edit(ctx, admin, "go.example", in); !fault.Is(err, fault.InvalidRequest) || fault.From(err).Field != field {
			t.Errorf("a bad %s gives %v", field, err)
		}
	}
}
