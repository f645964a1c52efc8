package web

import (
	"net/http"
	"strings"

	"waypost/control/internal/abuse"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page"
)

type reportsView struct {
	adminFrame
	Reports []abuse.Report
	// Found is what the form looked up.
	Found abuse.Subject
}

func (x *request) reports() error {
	queue, err := x.app.Abuse.Reports(x.ctx(), x.user, x.paging())
	if err != nil {
		return err
	}
	view := reportsView{adminFrame: x.adminFrame(page.NewForm(x.r.URL.Query()), queue.NextCursor), Reports: queue.Items}
	if address := strings.TrimSpace(view.Form.Values.Get("url")); address != "" {
		if view.Found, err = x.app.Abuse.LookUp(x.ctx(), x.user, address); err != nil {
			x.refuse(view.Form, fault.From(err).On("url"))
		}
	}
	return x.show("admin-reports", "Reports", &view)
}

func (x *request) dismissReport() error {
	return x.finish(x.app.Abuse.DismissReport(x.ctx(), x.user, x.r.PathValue("id")), adminRoot, "The report is dismissed.")
}

func (x *request) block() error {
	kind, set := "link", x.app.Links.Block
	switch x.r.PathValue("kind") {
	case "poll":
		kind, set = "poll", x.app.Polls.Block
	case "room":
		kind, set = "room", x.app.Rooms.Block
	}
	id, blocked := x.r.PathValue("id"), x.postedFields().checked("blocked")
	if err := set(x.ctx(), x.user, id, blocked); err != nil || blocked {
		return x.finish(err, adminRoot, "The "+kind+" is blocked.")
	}
	subject, err := x.app.Abuse.Subject(x.ctx(), x.user, id)
	return x.finish(err, adminRoot, strings.Join(append([]string{"The " + kind + "'s own block is lifted."}, otherBlockReasons(subject)...), " "))
}

// otherBlockReasons says what, besides a block of its own, keeps visitors from a link or a poll.
func otherBlockReasons(s abuse.Subject) (sentences []string) {
	if len(s.BlockedAccounts) > 0 {
		sentences = append(sentences, "It stays blocked with the account of "+strings.Join(s.BlockedAccounts, ", ")+".")
	}
	if len(s.BlockedHosts) > 0 {
		sentences = append(sentences, "It stays blocked while it leads to a blocked host: "+strings.Join(s.BlockedHosts, ", ")+".")
	}
	if s.CutOff {
		sentences = append(sentences, "It is cut off, because its domain was removed.")
	}
	return sentences
}

type hostsView struct {
	adminFrame
	Hosts []link.BlockedHost
}

func (x *request) blockedHosts() error {
	form := x.submit(nil, func(f *fields) error {
		blocked, err := x.app.Abuse.BlockHost(x.ctx(), x.user, f.text("host"), f.text("reason"))
		return x.finish(err, x.r.URL.Path, "No link leads to "+blocked.Host+" any more.")
	})
	hosts, err := x.app.Abuse.BlockedHosts(x.ctx(), x.user, x.paging())
	if err != nil {
		return err
	}
	return x.show("admin-hosts", "Blocked hosts", &hostsView{x.adminFrame(form, hosts.NextCursor), hosts.Items})
}

func (x *request) unblockHost() error {
	host, outcome := x.r.PathValue("host"), "The host is unblocked."
	if err := x.app.Abuse.UnblockHost(x.ctx(), x.user, host); err != nil {
		return err
	}
	still, err := x.app.Abuse.HostBlocked(x.ctx(), x.user, host)
	if still {
		outcome = "The host is off the list, but stays blocked with a domain above it."
	}
	return x.finish(err, adminRoot+"/hosts", outcome)
}

// report receives the form of a link's preview page, and shows it again when it is refused.
func (x *request) report() error {
	form := x.submit(nil, func(f *fields) error {
		err := x.app.Abuse.Report(x.ctx(), x.actor, f.Get("domain"), f.Get("key"), f.Get("reason"))
		if err != nil {
			err = translateReportError(fault.From(err))
		}
		return x.finish(err, "/_/reported", "")
	})
	return x.render("report", formView{x.publicFrame(x.language.T("Report a link")), form})
}

func (x *request) reported() error {
	return x.render(page.NoticePage, page.NewNotice(http.StatusOK, x.language.T("Thank you"), x.language.T("Your report is in the administrators' queue.")))
}
