package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// withMail runs a test in both set-ups, each with a mail server of its own.
func withMail(t *testing.T, test func(*testing.T, *world, enginetest.Inbox), changes ...func(*config.Settings)) {
	t.Helper()
	bothSetups(t, func(t *testing.T, w *world) {
		inbox := enginetest.StartInbox(t)
		var err error
		w.app.SMTP, err = config.ParseSMTP("smtp://waypost:p%40ss@"+inbox.Addr, "Waypost <waypost@example.net>")
		stack.Must(t, err)
		test(t, w, inbox)
	}, changes...)
}

func (w *world) sendMail(t *testing.T) {
	t.Helper()
	for _, job := range []string{"mail_reset_link", "notify_of_report", "send_mail"} {
		w.runJob(t, job)
	}
}

func (w *world) signUpAs(t *testing.T, email, ticket string) stack.Response {
	t.Helper()
	return w.stranger.Post(t, "/api/v1/auth/signup", fmt.Sprintf(`{"email":%q,"password":%q,"ticket":%q}`, email, password, ticket))
}

func confirmed(t *testing.T, p person) bool {
	t.Helper()
	return strings.Contains(p.Get(t, "/api/v1/me").Expect(t, 200).Body, `"email_confirmed":true`)
}

func TestAnInvitationIsForItsAddressAlone(t *testing.T) {
	withMail(t, func(t *testing.T, w *world, inbox enginetest.Inbox) {
		owner, other := w.signUp(t, ""), w.signUp(t, "")
		const name = "<b>Team</b> & {{.}}"
		team := create(t, owner.Client, "/api/v1/workspaces", `{"name":"`+name+`"}`)
		invite := func(email string) stack.Response {
			return owner.Post(t, "/api/v1/invitations?workspace="+team.ID, `{"role":"editor","email":"`+email+`"}`)
		}
		refused(t, invite(`a@example.org\r\nBcc: b@example.org`), fault.InvalidRequest, "email")
		made := invite("New@Example.org").Expect(t, 201)
		contains(t, made.Body, `"mailed":true`)
		waiting, err := w.stores.Jobs.All(t.Context(), store.Where{})
		stack.Must(t, err)
		if token := stack.Decode[thing](t, made).Ticket; len(waiting) == 0 || slices.ContainsFunc(waiting, func(j store.Job) bool { return strings.Contains(string(j.Payload), token) }) {
			t.Error("the queue has no mail, or shows its token")
		}
		w.sendMail(t)
		mail := inbox.One("new@example.org", "invited")
		contains(t, mail.Text, name)
		contains(t, mail.HTML, "&lt;b&gt;Team&lt;/b&gt;")
		contains(t, mail.HTML, `href="`+mail.Link()+`"`)

		refused(t, other.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+mail.Token()+`"}`), fault.Conflict, "email")
		refused(t, w.signUpAs(t, "another@example.org", mail.Token()), fault.Conflict, "email")
		equal(t, "confirmed by the mailed link", confirmed(t, w.personOf(t, w.signUpAs(t, "new@example.org", mail.Token()).Expect(t, 201))), true)

		invite(other.Email).Expect(t, 201)
		w.sendMail(t)
		other.Post(t, "/api/v1/invitations/accept", `{"ticket":"`+inbox.One(other.Email, "invited").Token()+`"}`).Expect(t, 200)
		equal(t, "confirmed by accepting", confirmed(t, other), true)

		known := stack.Decode[thing](t, invite("second@example.org").Expect(t, 201)).Ticket
		equal(t, "confirmed by the inviter's copy", confirmed(t, w.personOf(t, w.signUpAs(t, "second@example.org", known+"-0").Expect(t, 201))), false)
	})
}

func TestForgottenPasswordsAnswerAlikeForAnyAddress(t *testing.T) {
	withMail(t, func(t *testing.T, w *world, inbox enginetest.Inbox) {
		user, disabled := w.signUp(t, ""), w.signUp(t, "")
		patch(t, w.admin(t).Client, "/api/v1/admin/users/"+disabled.ID, `{"disabled":true}`)
		providers := account.User{ID: "sso", Email: "sso@example.org", EmailConfirmed: true}
		stack.Must(t, w.stores.Users.Insert(t.Context(), providers))
		w.app.OIDC.Issuer = "https://id.example" // never asked
		for _, email := range []string{user.Email, disabled.Email, providers.Email, "nobody@example.org"} {
			for range 4 {
				equal(t, "the answer for "+email, w.stranger.Post(t, "/api/v1/auth/forgot", `{"email":"`+email+`"}`).Expect(t, 202).Body, "")
			}
		}
		w.sendMail(t)
		equal(t, "mails to others", len(inbox.Find("example.org", "Reset"))-len(inbox.Find(user.Email, "Reset")), 0)
		mails := inbox.Find(user.Email, "Reset")
		if len(mails) != 3 {
			t.Fatalf("%d reset links were mailed, want the limit of 3", len(mails))
		}
		reset := func(m enginetest.Mail) stack.Response {
			return w.stranger.Post(t, "/api/v1/auth/reset", `{"ticket":"`+m.Token()+`","password":"another one"}`)
		}
		equal(t, "confirmed", confirmed(t, w.personOf(t, reset(mails[0]).Expect(t, 200))), true)
		refused(t, reset(mails[1]), fault.NotFound, "ticket")
		user.Get(t, "/api/v1/me").Expect(t, 401)
		w.sendMail(t)
		contains(t, inbox.One(user.Email, "password was changed").Text, "revoke its API keys")
	}, func(s *config.Settings) { s.RateLimits = true })
}

func TestAnAddressIsConfirmedByItsMailAndItsLogin(t *testing.T) {
	withMail(t, func(t *testing.T, w *world, inbox enginetest.Inbox) {
		user, other := w.signUp(t, ""), w.signUp(t, "")
		w.sendMail(t)
		token := inbox.One(user.Email, "Confirm").Token()
		const path = "/api/v1/me/confirmation"
		body := `{"ticket":"` + token + `"}`
		refused(t, other.Post(t, path+"/accept", body), fault.Conflict, "")
		refused(t, w.signUpAs(t, "new@example.org", token), fault.NotFound, "ticket")
		refused(t, w.stranger.Post(t, "/api/v1/auth/reset", `{"ticket":"`+token+`","password":"another one"}`), fault.NotFound, "ticket")
		equal(t, "confirmed before", confirmed(t, user), false)
		user.Post(t, path+"/accept", body).Expect(t, 204)
		equal(t, "confirmed after", confirmed(t, user), true)
		refused(t, user.Post(t, path, ""), fault.Conflict, "")
		other.Post(t, path, "").Expect(t, 202)
		w.sendMail(t)
		equal(t, "confirmations to the other", len(inbox.Find(other.Email, "Confirm")), 2)
	})
}

func TestAdministratorsAreToldOfTheFirstReport(t *testing.T) {
	withMail(t, func(t *testing.T, w *world, inbox enginetest.Inbox) {
		admin, user := w.admin(t), w.signUp(t, "")
		key := shorten(t, user.Client, aliased("")).Key
		for range 2 {
			w.stranger.Post(t, "/api/v1/reports", `{"key":"`+key+`","reason":"<img src=x>"}`).Expect(t, 204)
		}
		w.pass(time.Minute)
		w.sendMail(t)
		contains(t, inbox.One(admin.Email, "abuse").HTML, "&lt;img src=x&gt;")
		equal(t, "notices to a user", len(inbox.Find(user.Email, "abuse")), 0)
	})
}

func TestMailWaitsWhileItsServerRefusesHangsOrIsDown(t *testing.T) {
	withMail(t, func(t *testing.T, w *world, inbox enginetest.Inbox) {
		admin, usual := w.admin(t), w.app.SMTP.Timeout
		w.sendMail(t)
		for i, c := range []struct {
			cause      string
			begin, end func() error
		}{
			{"451", func() error { inbox.Refuse(451); return nil }, func() error { inbox.Refuse(0); return nil }},
			{"550", func() error { inbox.Refuse(550); return nil }, func() error { inbox.Refuse(0); return nil }},
			{"did not answer", func() error { w.app.SMTP.Timeout = 100 * time.Millisecond; return inbox.Freeze() }, inbox.Thaw},
			{"connection refused", inbox.Stop, func() error { return inbox.Start(t.Context()) }},
		} {
			stack.Must(t, c.begin())
			email := fmt.Sprintf("guest%d@example.org", i)
			create(t, admin.Client, "/api/v1/admin/invitations", `{"email":"`+email+`"}`)
			w.sendMail(t)
			contains(t, refused(t, admin.Post(t, "/api/v1/admin/mail/test", ""), fault.Unavailable, ""), c.cause)
			contains(t, admin.Get(t, "/api/v1/admin/mail").Expect(t, 200).Body, c.cause)
			stack.Must(t, c.end())
			w.app.SMTP.Timeout = usual
			w.pass(time.Minute)
			w.sendMail(t)
			inbox.One(email, "invited")
		}
		admin.Post(t, "/api/v1/admin/mail/test", `{"email":"ops@example.org"}`).Expect(t, 204)
		inbox.One("ops@example.org", "test mail")

		inbox.Refuse(550)
		create(t, admin.Client, "/api/v1/admin/invitations", `{"email":"typo@example.org"}`)
		w.pass(7 * time.Hour)
		w.sendMail(t)
		contains(t, admin.Get(t, "/api/v1/admin/mail").Expect(t, 200).Body, `"waiting":0`)
	})
}
