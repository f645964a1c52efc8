package web

import (
	"net/url"
	"strings"

	"waypost/control/internal/config"
	"waypost/control/internal/paging"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
)

// frame is the layout's data, which every view embeds: the title, the menu and the flash message.
type frame struct {
	page.Meta
	Nav   navigation
	Flash string
	// Private is the private link, on the page that it opens.
	Private string
	// SendsMail says that mail is set up.
	SendsMail bool
	// GuessZone lets a script put the browser's time zone into a form.
	GuessZone bool
}

// InviteeHint explains the address field of an invitation.
func (f frame) InviteeHint() string {
	if f.SendsMail {
		return "The invitation is mailed there. Leave it empty for a link that anyone can use."
	}
	return "You get a link to pass on, since no mail is sent. Leave it empty for one that anyone can use."
}

// navigation is the dashboard's menu. Public pages fill in only Email.
type navigation struct {
	Root, Email string
	Workspace   workspaces.Workspace
	Workspaces  []workspaces.Workspace
	Groups      [][]menuItem
	// Edits and Manages keep a page from offering what would be refused.
	Edits, Manages bool
}

// menuItem is a link in a menu or a row of tabs.
type menuItem struct {
	Label, URL, Icon string
	Current          bool
}

type badge struct{ Label, Tone string }

// confirmation is an action that asks first.
type confirmation struct{ Action, Verb, Question, Consequence string }

// oneTimeSecret is a token or a link that is shown once.
type oneTimeSecret struct{ Title, Text, Note string }

type pager struct{ First, Next string }

func (x *request) publicFrame(title string) frame {
	f := frame{
		Meta:  page.Meta{Title: title, Scripts: []string{"zone.js"}, Menu: []page.Action{{Label: x.language.T("Log in"), URL: "/app/login"}}},
		Flash: x.takeFlash(), SendsMail: x.app.Mail.Enabled(), GuessZone: x.chosenZone() == "" && !x.posted(),
	}
	if strings.HasPrefix(x.r.URL.Path, "/_/") && x.onCustomDomain() {
		f.Menu = nil
	} else if x.user.LoggedIn() {
		f.Nav.Email, f.Menu = x.user.User.Email, []page.Action{{Label: x.language.T("Dashboard"), URL: "/app"}}
	} else if x.app.Signup == config.SignupOpen {
		f.Menu = append(f.Menu, page.Action{Label: x.language.T("Sign up"), URL: "/app/signup"})
	}
	return f
}

// frame returns the frame of a private page or else of the dashboard.
func (x *request) frame(title string) (f frame, err error) {
	f = x.publicFrame(title)
	if m := x.managed; m != nil {
		f.Private = x.app.BaseURL.String() + m.path + "?token=" + url.QueryEscape(m.token)
		return f, nil
	}
	f.Layout = page.App
	f.Nav.Root, f.Nav.Edits, f.Nav.Manages = x.root(), x.actor.Can(account.Editor), x.actor.Can(account.Owner)
	f.Nav.Groups = x.menu()
	f.Nav.Workspaces, err = x.app.Workspaces.List(x.ctx(), x.user)
	for _, w := range f.Nav.Workspaces {
		if w.ID == x.actor.Workspace {
			f.Nav.Workspace = w
		}
	}
	return f, err
}

// framed is a view that embeds a frame.
type framed interface {
	page.View
	setFrame(frame)
}

func (f *frame) setFrame(to frame) { *f = to }

// show renders a view in the frame of the dashboard.
func (x *request) show(name, title string, view framed) error {
	if x.answered {
		return nil
	}
	f, err := x.frame(title)
	if err != nil {
		return err
	}
	view.setFrame(f)
	return x.render(name, view)
}

func (x *request) menu() [][]menuItem {
	item := func(label, path, icon string) menuItem {
		return menuItem{label, path, icon, strings.HasPrefix(x.r.URL.Path, path)}
	}
	root := x.root()
	groups := [][]menuItem{
		{item("Links", root+"/links", "link"), item("Overview", root+"/overview", "chart"), item("Polls", root+"/polls", "poll"), item("Rooms", root+"/rooms", "screen")},
		{
			item("Members", root+"/members", "users"), item("Domains", root+"/domains", "globe"),
			item("API keys", root+"/keys", "key"), item("Import and export", root+"/import", "transfer"),
		},
	}
	if x.actor.Can(account.Owner) {
		groups[1] = append(groups[1], item("Webhooks", root+"/webhooks", "arrow"), item("Audit log", root+"/audit", "clock"))
	}
	if x.user.Admin() {
		groups = append(groups, []menuItem{item("Administration", adminRoot, "shield")})
	}
	return groups
}

func (x *request) tab(label, path string) menuItem {
	return menuItem{Label: label, URL: path, Current: x.r.URL.Path == path}
}

func workspacePath(id string) string { return "/app/w/" + id }

func (x *request) root() string { return workspacePath(x.actor.Workspace) }

// list is the page that lists "links" or "polls". Without an account that is the start page.
func (x *request) list(kind string) string {
	if x.managed != nil {
		return "/"
	}
	return x.root() + "/" + kind
}

// self is the first page of the link or poll in the path.
func (x *request) self(kind string) string {
	if x.managed != nil {
		return x.managed.path
	}
	return x.list(kind) + "/" + url.PathEscape(x.r.PathValue("id"))
}

// inThisWorkspace refuses to show one workspace's link or poll in the frame of another.
func (x *request) inThisWorkspace(workspace string) error {
	if workspace != x.actor.Workspace {
		return fault.New(fault.NotFound, "This belongs to another of your workspaces.")
	}
	return nil
}

func (x *request) paging() paging.Request {
	return paging.Request{Cursor: x.r.URL.Query().Get("cursor")}
}

func (x *request) pager(nextCursor string) pager {
	var p pager
	query := x.r.URL.Query()
	if query.Has("cursor") {
		query.Del("cursor")
		p.First = "?" + query.Encode()
	}
	if nextCursor != "" {
		query.Set("cursor", nextCursor)
		p.Next = "?" + query.Encode()
	}
	return p
}

const adminRoot = "/app/admin"

// adminFrame is what the pages of the administration share.
type adminFrame struct {
	frame
	Tabs  []menuItem
	Form  *page.Form
	Pager pager
}

func (x *request) adminFrame(form *page.Form, nextCursor string) adminFrame {
	return adminFrame{Form: form, Pager: x.pager(nextCursor), Tabs: []menuItem{
		x.tab("Reports", adminRoot), x.tab("Users", adminRoot+"/users"), x.tab("Sign-in", adminRoot+"/sign-in"),
		x.tab("Blocked hosts", adminRoot+"/hosts"), x.tab("Domains", adminRoot+"/domains"), x.tab("Missed keys", adminRoot+"/missed"), x.tab("Jobs", adminRoot+"/jobs"),
		x.tab("Mail", adminRoot+"/mail"), x.tab("Audit log", adminRoot+"/audit"),
	}}
}
