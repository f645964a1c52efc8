package audit

import (
	"fmt"
	"reflect"
	"strings"

	"waypost/control/internal/linkoption"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/poll"
)

const (
	memberType    = "member"
	workspaceType = "workspace"
)

// OfLink describes a link. One that was made without an account is in no log.
func OfLink(l *link.Link) Snapshot {
	s := Snapshot{Type: "link", ID: l.ID, Name: l.Domain + "/" + l.Key, Workspace: l.Workspace, Fields: []Field{
		Value("url", l.URL), Value("key", l.Key), Value("domain", l.Domain), Value("title", l.Title), Value("tags", l.Tags),
		Value("expires_at", l.ExpiresAt), Secret("password", l.PasswordHash), Value("blocked", l.Blocked),
	}}
	for _, o := range linkoption.Editable {
		s.Fields = append(s.Fields, Value(o.Name, reflect.ValueOf(o.In(&l.Options)).Elem().Interface()))
	}
	return s
}

// OfPoll describes a poll, but nothing of its votes.
func OfPoll(p *poll.Poll) Snapshot {
	return Snapshot{Type: "poll", ID: p.ID, Name: p.Title, Workspace: p.Workspace, Fields: []Field{
		Value("title", p.Title), Value("options", p.Options), Value("settings", p.Settings), Value("invites", p.Invites),
		Secret("correct", strings.Trim(fmt.Sprint(p.Correct), "[]")), Value("waiting", p.Waiting),
		Value("closes_at", p.ClosesAt), Value("closed_at", p.ClosedAt), Value("expires_at", p.ExpiresAt), Value("blocked", p.Blocked),
		Value("alias", p.Alias), Value("domain", p.Domain), Value("resets", p.Resets),
	}}
}

// OfWorkspace describes a workspace.
func OfWorkspace(w account.Workspace) Snapshot {
	return Snapshot{Type: workspaceType, ID: w.ID, Workspace: w.ID, Fields: []Field{
		Value("name", w.Name), Value("default_domain", w.DefaultDomain), Value("default_lifetime", w.DefaultLifetime),
	}}
}

// OfMember describes a membership, under the id of its user.
func OfMember(m account.Member) Snapshot {
	return Snapshot{Type: memberType, ID: m.User, Workspace: m.Workspace, Fields: []Field{Value("role", m.Role)}}
}

// OfAPIKey describes an API key.
func OfAPIKey(k account.APIKey) Snapshot {
	return Snapshot{Type: "api_key", ID: k.ID, Name: k.Name, Workspace: k.Workspace, Fields: []Field{
		Value("scopes", k.Scopes), Value("workspace_owned", k.OfWorkspace()), Value("expires_at", k.ExpiresAt),
	}}
}

// OfInvitation describes an invitation. One that leads to no workspace is the administration's.
func OfInvitation(t account.Ticket) Snapshot {
	return Snapshot{Type: "invitation", ID: t.ID, Workspace: t.Workspace, Admin: t.Workspace == "", Fields: []Field{
		Value("email", t.Email), Value("role", t.Role), Value("expires_at", t.ExpiresAt),
	}}
}

// OfDomain describes a custom domain.
func OfDomain(d link.Domain) Snapshot {
	return Snapshot{Type: "domain", ID: d.Host, Name: d.Host, Workspace: d.Workspace, Admin: true, Fields: []Field{
		Value("workspace", d.Workspace), Value("root_url", d.RootURL), Value("not_found_url", d.NotFoundURL), Value("shared_with", d.SharedWith),
		Value("apple_app_site_association", d.AppleAppSiteAssociation), Value("assetlinks_json", d.AssetLinks), Value("robots_txt", d.Robots),
	}}
}

// OfBlockedHost describes the block of a host.
func OfBlockedHost(h link.BlockedHost) Snapshot {
	return Snapshot{Type: "blocked_host", ID: h.Host, Name: h.Host, Admin: true, Fields: []Field{Value("reason", h.Reason)}}
}

// OfReport describes a visitor's report.
func OfReport(r link.Report) Snapshot {
	return Snapshot{Type: "report", ID: r.ID, Name: r.String(), Admin: true, Fields: []Field{Value("reason", r.Reason)}}
}
