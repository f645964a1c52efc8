package web

import (
	"waypost/control/internal/caller"
	"waypost/control/internal/sso"
	"waypost/shared/account"
	"waypost/shared/fault"
)

// The methods of a page, of an action, and of a page with a form that posts to itself.
const (
	get  = "GET"
	post = "POST"
	both = "GET POST"
)

func (s *site) publicRoutes() {
	s.route(get, "/{$}", (*request).home)
	s.route(both, "/_/shorten", (*request).home)
	s.route(both, "/create", (*request).createPoll)
	s.route(post, "/_/report", (*request).report)
	s.route(get, "/_/reported", (*request).reported)

	const link, poll = managePrefix + "links/{id}", managePrefix + "polls/{id}"
	linkToken, pollToken := withToken("links", (*request).linkExists), withToken("polls", (*request).pollExists)
	s.route(both, link, linkToken, (*request).manageLink)
	s.route(post, link+"/claim", linkToken, (*request).claimLink)
	s.linkRoutes(link, linkToken)
	s.route(post, poll+"/claim", pollToken, (*request).claimPoll)
	s.pollRoutes(poll, pollToken)
}

// linkRoutes and pollRoutes are the same in a workspace and under a private link.
func (s *site) linkRoutes(link string, authorize handler) {
	s.route(get, link+"/qr.svg", authorize, (*request).linkCode)
	s.route(get, link+"/qr.png", authorize, (*request).linkCode)
	s.route(post, link+"/delete", authorize, (*request).deleteLink)
}

func (s *site) pollRoutes(poll string, authorize handler) {
	s.route(both, poll, authorize, (*request).editPoll)
	s.route(get, poll+"/qr.svg", authorize, (*request).pollCode)
	s.route(get, poll+"/qr.png", authorize, (*request).pollCode)
	s.route(get, poll+"/results.csv", authorize, (*request).pollCSV)
	s.route(post, poll+"/invites", authorize, (*request).invitePollVoters)
	s.route(both, poll+"/moderate", authorize, (*request).moderatePoll)
	s.route(post, poll+"/close", authorize, (*request).closePoll)
	s.route(post, poll+"/reopen", authorize, (*request).reopenPoll)
	s.route(post, poll+"/delete", authorize, (*request).deletePoll)
	s.pollRunRoutes(poll, authorize)
}

func (s *site) accountRoutes() {
	s.route(both, "/app/login", (*request).logIn)
	s.route(both, "/app/signup", (*request).signUp)
	s.route(both, "/app/forgot", (*request).forgotPassword)
	s.route(both, "/app/confirm/{token}", loggedIn, (*request).confirmEmail)
	s.route(post, "/app/logout", (*request).logOut)
	for _, purpose := range []string{"setup", "invite", "reset"} {
		s.route(both, "/app/"+purpose+"/{token}", (*request).useTicket)
	}
	s.route(get, "/app", lastWorkspace, (*request).dashboard)
	s.route(get, "/app/{$}", lastWorkspace, (*request).dashboard)
	s.route(both, "/app/account", lastWorkspace, (*request).account)
	s.route(both, "/app/workspaces/new", lastWorkspace, (*request).newWorkspace)
}

func (s *site) signInRoutes() {
	s.route(both, codePage, (*request).askForCode)
	s.route(get, ssoPage, (*request).beginSingleSignOn)
	s.route(get, sso.CallbackPath, (*request).finishSingleSignOn)
	s.route(both, secondFactorPage, lastWorkspace, (*request).secondFactor)
	s.route(both, loginsPage, lastWorkspace, (*request).logins)
	s.route(post, loginsPage+"/{id}/end", loggedIn, (*request).endLogin)
	s.route(post, loginsPage+"/end-others", loggedIn, (*request).endOtherLogins)
	s.route(post, "/app/account/identities/{id}/unlink", loggedIn, (*request).unlinkIdentity)
	s.route(both, adminRoot+"/sign-in", lastWorkspace, (*request).loginPolicy)
	s.route(post, adminRoot+"/users/{id}/reset-second-factor", loggedIn, (*request).resetSecondFactor)
}

func (s *site) workspaceRoutes() {
	const root = "/app/w/{workspace}"
	s.route(get, root, member, (*request).dashboard)
	s.route(get, root+"/links", member, (*request).links)
	s.route(both, root+"/links/new", member, editor, (*request).newLink)
	s.route(get, root+"/links/{id}", member, (*request).statistics)
	s.route(get, root+"/links/{id}/statistics.csv", member, (*request).statisticsCSV)
	s.route(get, root+"/links/{id}/share", member, (*request).shareLink)
	s.route(get, root+"/links/{id}/history", member, (*request).linkHistory)
	s.route(post, root+"/links/{id}/put-back", member, editor, (*request).putBack)
	s.route(both, root+"/links/{id}/edit", member, editor, (*request).editLink)
	s.route(post, root+"/links/{id}/move", member, editor, (*request).moveLink)
	s.linkRoutes(root+"/links/{id}", member)
	s.linkToolRoutes(root + "/links")

	s.route(get, root+"/overview", member, (*request).statistics)
	s.route(get, root+"/overview/statistics.csv", member, (*request).statisticsCSV)

	s.route(get, root+"/polls", member, (*request).polls)
	s.route(both, root+"/polls/new", member, (*request).newPoll)
	s.pollRoutes(root+"/polls/{id}", member)

	s.route(both, root+"/members", member, (*request).members)
	s.route(post, root+"/members/{id}/role", member, (*request).setRole)
	s.route(post, root+"/members/{id}/remove", member, (*request).removeMember)
	s.route(post, root+"/invitations/{id}/revoke", member, (*request).revokeInvitation)
	s.route(post, root+"/delete", member, (*request).deleteWorkspace)

	s.route(get, root+"/audit", member, (*request).workspaceAudit)
	s.route(both, root+"/keys", member, (*request).apiKeys)
	s.route(post, root+"/keys/{id}/delete", member, (*request).deleteAPIKey)
	s.route(get, root+"/domains", member, (*request).domains)
	s.route(post, root+"/domains/{host}", member, (*request).domains)
	s.route(both, root+"/domains/{host}/missed", member, (*request).missedKeys)
	s.route(both, root+"/import", member, (*request).transfer)
	s.webhookRoutes(root)
	s.statisticsRoutes(root)
}

func (s *site) adminRoutes() {
	s.route(get, adminRoot, lastWorkspace, (*request).reports)
	s.route(post, adminRoot+"/reports/{id}/dismiss", loggedIn, (*request).dismissReport)
	s.route(post, adminRoot+"/block/{kind}/{id}", loggedIn, (*request).block)
	s.route(both, adminRoot+"/hosts", lastWorkspace, (*request).blockedHosts)
	s.route(post, adminRoot+"/hosts/{host}/unblock", loggedIn, (*request).unblockHost)
	s.route(both, adminRoot+"/domains", lastWorkspace, (*request).allDomains)
	s.route(post, adminRoot+"/domains/{host}/unshare/{id}", loggedIn, (*request).unshareDomain)
	s.route(post, adminRoot+"/domains/{host}/remove", loggedIn, (*request).removeDomain)
	s.route(both, adminRoot+"/missed", lastWorkspace, (*request).missedKeys)
	s.route(get, adminRoot+"/jobs", lastWorkspace, (*request).failedJobs)
	s.route(post, adminRoot+"/jobs/{id}/retry", loggedIn, (*request).retryJob)
	s.route(both, adminRoot+"/mail", lastWorkspace, (*request).adminMail)
	s.route(get, adminRoot+"/audit", lastWorkspace, (*request).adminAudit)
	s.route(both, adminRoot+"/users/{id}/handover", lastWorkspace, (*request).handOver)
	s.route(both, adminRoot+"/users", lastWorkspace, (*request).users)
	s.route(post, adminRoot+"/users/{id}/{change}", loggedIn, (*request).changeUser)
}

// loggedIn is the step that sends an anonymous visitor to the login, and from there back to the page.
func loggedIn(x *request) error {
	switch {
	case x.user.LoggedIn():
		return nil
	case x.posted():
		return fault.New(fault.Unauthorized, "You are not logged in. Log in in another tab, then reload this page to send the form again.")
	}
	return x.redirect(withNext("/app/login", x.r.URL.RequestURI()), "")
}

// lastWorkspace is the step for pages outside any workspace. It needs a login, and shows the menu of the workspace last visited.
func lastWorkspace(x *request) error {
	if err := loggedIn(x); err != nil || x.answered {
		return err
	}
	if last := x.cookie(workspaceCookie); last != "" && last != x.user.Workspace {
		// If the user is not a member of it, their own workspace is shown.
		if actor, err := x.authenticate(caller.Session(x.r), last); err == nil {
			x.actor = actor
		}
	}
	return nil
}

// member is the step that acts in the workspace of the path.
func member(x *request) (err error) {
	if err := loggedIn(x); err != nil || x.answered {
		return err
	}
	if workspace := x.r.PathValue("workspace"); workspace != x.user.Workspace {
		x.actor, err = x.authenticate(caller.Session(x.r), workspace)
	}
	if err == nil && x.cookie(workspaceCookie) != x.actor.Workspace {
		x.setCookie(workspaceCookie, x.actor.Workspace, "/app", 365*day)
	}
	return err
}

// editor is the step, after member, that keeps a viewer from filling in a form that would be refused.
func editor(x *request) error {
	if x.actor.Can(account.Editor) {
		return nil
	}
	return fault.New(fault.Forbidden, "You are a viewer in this workspace, so you cannot make or change links. An owner can make you an editor.")
}
