package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/control/internal/sealed"
	"waypost/control/internal/sso"
	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/account"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

const (
	ssoBase     = "https://short.example"
	ssoPassword = "quiet marmot ladder"
)

// fleet is two controls, which take turns to answer a browser.
type fleet struct {
	*app.App
	t              *testing.T
	stores         store.Stores
	controls       [2]http.Handler
	requests, skew atomic.Int64
}

func newFleet(t *testing.T, stores store.Stores, issuer string, change func(*config.Settings)) *fleet {
	t.Helper()
	settings := config.Settings{
		BaseURL: &url.URL{Scheme: "https", Host: "short.example"}, Signup: config.SignupOpen, SessionIdle: day,
		OIDC: config.OIDC{Issuer: issuer, ClientID: local.OIDCClientID, ClientSecret: local.OIDCClientSecret, Timeout: time.Minute},
	}
	if change != nil {
		change(&settings)
	}
	f := &fleet{t: t, stores: stores}
	for i := range f.controls {
		f.App = app.New(settings, stores, slog.New(slog.DiscardHandler))
		f.Clock = func() time.Time { return time.Now().Add(time.Duration(f.skew.Load())) }
		pages, err := New(f.App)
		enginetest.Check(t, err)
		f.controls[i] = pages
	}
	return f
}

func (f *fleet) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != f.BaseURL.Host {
		return http.DefaultTransport.RoundTrip(r)
	}
	w := httptest.NewRecorder()
	f.controls[f.requests.Add(1)%2].ServeHTTP(w, r.Clone(r.Context()))
	response := w.Result()
	response.Request = r
	return response, nil
}

// claims are what the provider is to say about someone.
type claims struct {
	Subject      string   `json:"sub"`
	Email        string   `json:"email,omitempty"`
	Verified     bool     `json:"email_verified"`
	Groups       []string `json:"groups,omitempty"`
	UserInfoOnly bool     `json:"userinfo_only"`
}

func verifiedAt(domain string) claims {
	id := secret.NewID()
	return claims{Subject: id, Email: id + "@" + domain, Verified: true}
}

// visitor is a browser without scripts, with the page that it shows.
type visitor struct {
	*fleet
	client *http.Client
	status int
	url    *url.URL
	body   string
}

func (f *fleet) visitor() *visitor {
	jar, _ := cookiejar.New(nil) // never fails
	return &visitor{fleet: f, client: &http.Client{Transport: f, Jar: jar}, url: f.BaseURL}
}

func (v *visitor) send(method, target string, form url.Values, header ...string) *visitor {
	v.t.Helper()
	address, err := v.url.Parse(target)
	enginetest.Check(v.t, err)
	r, err := http.NewRequestWithContext(v.t.Context(), method, address.String(), strings.NewReader(form.Encode()))
	enginetest.Check(v.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	response, err := v.client.Do(r)
	enginetest.Check(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	enginetest.Check(v.t, err)
	v.status, v.url, v.body = response.StatusCode, response.Request.URL, html.UnescapeString(string(body))
	if location, err := response.Location(); err == nil {
		v.url = location
	}
	return v
}

func (v *visitor) open(path string) *visitor {
	v.t.Helper()
	return v.send(get, ssoBase+strings.TrimPrefix(path, ssoBase), nil)
}

// submit posts pairs of name and value to the page that is shown.
func (v *visitor) submit(pairs ...string) *visitor {
	v.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return v.send(post, "", form)
}

func (v *visitor) find(pattern string) string {
	v.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(v.body)
	if found == nil {
		v.t.Fatalf("%s has no %s:\n%s", v.url, pattern, v.body)
	}
	return found[1]
}

func (v *visitor) sees(status int, text string) *visitor {
	v.t.Helper()
	if v.status != status || !strings.Contains(v.body, text) {
		_, content, _ := strings.Cut(v.body, "<main")
		v.t.Fatalf("%s answers %d, want %d with %q:\n%.3000s", v.url, v.status, status, text, cmp.Or(content, v.body))
	}
	return v
}

func (v *visitor) toProvider() *visitor {
	v.t.Helper()
	return v.send(get, v.find(`id="sso" href="([^"]+)"`), nil)
}

// as fills in the provider's page.
func (v *visitor) as(c claims) *visitor {
	v.t.Helper()
	typed, _ := json.Marshal(c) // strings always encode
	return v.sees(http.StatusOK, `id="provider"`).submit("claims", string(typed))
}

// callback fills in the provider's page, and returns the address that it leads back to without going there.
func (v *visitor) callback(c claims) *url.URL {
	v.t.Helper()
	defer func() { v.client.CheckRedirect = nil }()
	v.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Path == sso.CallbackPath {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return v.as(c).url
}

func (f *fleet) logIn(c claims) *visitor {
	f.t.Helper()
	return f.visitor().open("/app/login").toProvider().as(c)
}

func (v *visitor) actor() access.Actor {
	v.t.Helper()
	for _, cookie := range v.client.Jar.Cookies(v.BaseURL) {
		if cookie.Name == caller.CookieName {
			actor, err := v.Access.Authenticate(v.t.Context(), access.Credentials{Token: cookie.Value})
			enginetest.Check(v.t, err)
			return actor
		}
	}
	v.t.Fatalf("not logged in at %s:\n%s", v.url, v.body)
	return access.Actor{}
}

func (f *fleet) signUp(email string, confirmed bool) *visitor {
	f.t.Helper()
	v := f.visitor().open("/app/signup").submit("email", email, "password", ssoPassword)
	_, err := f.stores.Users.Update(f.t.Context(), v.actor().ID(), func(u *account.User) error { u.EmailConfirmed = confirmed; return nil })
	enginetest.Check(f.t, err)
	return v
}

func (f *fleet) expect(what string, holds bool) {
	f.t.Helper()
	if !holds {
		f.t.Errorf("not true: %s", what)
	}
}

func (f *fleet) logged(action, userID string) bool {
	f.t.Helper()
	entries, err := f.stores.Audit.All(f.t.Context(), store.HistoryOf("user", userID))
	enginetest.Check(f.t, err)
	return slices.ContainsFunc(entries, func(e store.AuditEntry) bool { return e.Action == action })
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	issuer := enginetest.OIDCIssuer(t)
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		// The cases share the stores, and the first needs them without an administrator.
		for _, c := range []struct {
			name   string
			change func(*config.Settings)
			test   func(*fleet)
		}{
			{"the group makes administrators, and never takes the last", func(s *config.Settings) {
				s.Signup, s.NoPasswords, s.OIDC.AdminGroup, s.OIDC.Domains = config.SignupInvite, true, "admins", []string{"corp.example"}
			}, groupDecides},
			{"domains and invitations decide who gets an account", func(s *config.Settings) {
				s.Signup, s.OIDC.Domains = config.SignupInvite, []string{"corp.example"}
			}, domainsAndInvitations},
			{"an identity joins an account only if both have proved the address", nil, joiningByAddress},
			{"a user links and unlinks an identity", nil, linkingByHand},
			{"the owner of an address takes back an account that another has linked", nil, reclaimingAnAddress},
			{"an answer counts once, in the browser that asked", nil, answersAreBound},
			{"an account without a password confirms by a recent login", nil, withoutAPassword},
			{"a second factor is asked for, and is not required of a provider's login", nil, withASecondFactor},
		} {
			t.Run(c.name, func(t *testing.T) { c.test(newFleet(t, stores, issuer, c.change)) })
		}
	})
}

func groupDecides(f *fleet) {
	setup, err := f.Tickets.SetupLink(f.t.Context())
	enginetest.Check(f.t, err)
	first := verifiedAt("elsewhere.example")
	v := f.visitor().open(setup)
	f.expect("the page asks for no password", !strings.Contains(v.body, `name="password"`))
	f.expect("the first administrator's link makes one", v.toProvider().as(first).actor().Admin())
	f.visitor().open(setup).sees(http.StatusNotFound, "has been used")

	// This administrator cannot log in while passwords are off, and so replaces nobody.
	enginetest.Check(f.t, f.stores.Users.Insert(f.t.Context(), account.User{ID: secret.NewID(), Email: "locked@example.org", PasswordHash: "x", Admin: true}))
	f.expect("the last administrator stays one outside the group", f.logIn(first).actor().Admin())

	second := verifiedAt("corp.example")
	second.Groups, second.UserInfoOnly = []string{"staff", "admins"}, true
	f.expect("a member of the group administers", f.logIn(second).actor().Admin())
	f.expect("another administrator ends the exception", !f.logIn(first).actor().Admin())
	first.Groups = []string{"admins"}
	f.expect("joining the group promotes", f.logIn(first).actor().Admin())
	second.Groups = []string{"staff"}
	f.expect("leaving the group demotes", !f.logIn(second).actor().Admin())
}

func domainsAndInvitations(f *fleet) {
	ctx, outsider, unverified := f.t.Context(), verifiedAt("sub.corp.example"), verifiedAt("corp.example")
	unverified.Verified = false
	f.logIn(outsider).sees(http.StatusForbidden, "Addresses at sub.corp.example get no account")
	f.logIn(unverified).sees(http.StatusForbidden, "has not verified your address")
	f.logIn(claims{Subject: secret.NewID()}).sees(http.StatusForbidden, "no usable email address")
	owner := f.logIn(verifiedAt("Corp.example")).actor()
	f.expect("a verified address is confirmed", owner.User.EmailConfirmed && owner.User.PasswordHash == "")

	invite := func(maker access.Actor) string {
		issued, err := f.Tickets.Issue(ctx, maker, account.Ticket{Purpose: account.Invitation, Workspace: owner.Workspace, Role: account.Viewer, User: maker.ID()}, "invite", day)
		enginetest.Check(f.t, err)
		return issued.URL
	}
	joined := func(v *visitor) bool {
		return v.url.Path == workspacePath(owner.Workspace)+"/links" && v.status == http.StatusOK
	}
	byOwner := invite(owner)
	f.visitor().open(byOwner).toProvider().as(outsider).sees(http.StatusForbidden, "for someone who has an account")
	fromElsewhere := f.visitor().open(byOwner)
	fromElsewhere.send(get, fromElsewhere.find(`id="sso" href="([^"]+)"`), nil, "Sec-Fetch-Site", "cross-site").sees(http.StatusOK, "You are invited")
	f.expect("a colleague joins by an owner's invitation", joined(f.visitor().open(byOwner).toProvider().as(verifiedAt("corp.example"))))
	f.visitor().open(byOwner).sees(http.StatusNotFound, "has been used")

	guest := f.visitor().open(invite(access.Operator(owner.Workspace))).toProvider().as(unverified)
	f.expect("an administrator's invitation admits anyone, unconfirmed", joined(guest) && !guest.actor().User.EmailConfirmed)

	colleague := verifiedAt("corp.example")
	f.logIn(colleague)
	f.expect("someone with an account is asked first", joined(f.visitor().open(invite(owner)).toProvider().as(colleague).sees(http.StatusOK, "Accept with this account").submit()))
}

func joiningByAddress(f *fleet) {
	c := verifiedAt("example.org")
	f.signUp(c.Email, false)
	f.logIn(c).sees(http.StatusConflict, "has never confirmed it")

	c = verifiedAt("example.org")
	email, id := c.Email, f.signUp(c.Email, true).actor().ID()
	c.Verified = false
	f.logIn(c).sees(http.StatusConflict, "has not verified that it is yours")
	c.Verified = true
	v := f.visitor().open("/app/account").toProvider().as(c)
	f.expect("it joins, and leads on to the page asked for", v.actor().ID() == id && v.url.Path == "/app/account")
	f.expect("the link and the login are in the log", f.logged("user.identity_linked", id) && f.logged("user.logged_in", id))

	c.Email = "renamed-" + email
	f.expect("the subject counts, and not the address", f.logIn(c).actor().ID() == id)
	f.logIn(claims{Subject: secret.NewID(), Email: email, Verified: true}).sees(http.StatusConflict, "linked to another identity")

	_, err := f.Accounts.Edit(f.t.Context(), access.Operator(""), id, accounts.Input{Disabled: input.Set(true)})
	enginetest.Check(f.t, err)
	f.logIn(c).sees(http.StatusForbidden, "has disabled this account")
}

func linkingByHand(f *fleet) {
	c, v := claims{Subject: secret.NewID()}, f.signUp(verifiedAt("example.org").Email, false)
	id := v.actor().ID()
	v.open(loginsPage).submit("password", "wrong").sees(http.StatusBadRequest, "not your password")
	v.submit("password", ssoPassword).as(c).sees(http.StatusOK, "is linked to your account")
	f.expect("the identity opens the account", f.logIn(c).actor().ID() == id)

	other := f.signUp(verifiedAt("example.org").Email, false)
	other.open(loginsPage).submit("password", ssoPassword).as(c).sees(http.StatusConflict, "linked to another account")
	late := f.signUp(verifiedAt("example.org").Email, false).open(loginsPage).submit("password", ssoPassword)
	enginetest.Check(f.t, f.Access.LogOut(f.t.Context(), late.actor()))
	late.as(verifiedAt("example.org")).sees(http.StatusForbidden, "has ended")

	unlink := v.find(`action="([^"]+/unlink)"`)
	other.send(post, ssoBase+unlink, nil).sees(http.StatusNotFound, "no such identity")
	v.send(post, unlink, nil).sees(http.StatusOK, "is unlinked")
	f.expect("the unlinking is in the log", f.logged("user.identity_unlinked", id))
	f.logIn(c).sees(http.StatusForbidden, "no usable email address")
}

func reclaimingAnAddress(f *fleet) {
	squatter := verifiedAt("example.org")
	squatter.Verified = false
	f.logIn(squatter).actor()
	ctx, inbox := f.t.Context(), enginetest.StartInbox(f.t)
	var err error
	f.SMTP, err = config.ParseSMTP("smtp://waypost:password@"+inbox.Addr, "waypost@short.example")
	enginetest.Check(f.t, errors.Join(err, f.Accounts.RequestReset(ctx, access.Actor{}, squatter.Email), f.Jobs.RunOnce(ctx, "mail_reset_link"), f.Jobs.RunOnce(ctx, "send_mail")))
	f.visitor().open(inbox.One(squatter.Email, "Reset").Link()).submit("password", ssoPassword).actor()
	f.logIn(squatter).sees(http.StatusConflict, "has not verified that it is yours")
}

func answersAreBound(f *fleet) {
	begin := func() *visitor { return f.visitor().open("/app/login").toProvider() }
	first, second := begin(), begin()
	answer, secondAnswer := first.callback(verifiedAt("example.org")), second.callback(verifiedAt("example.org"))
	f.visitor().open(answer.String()).sees(http.StatusBadRequest, "another tab or browser")
	second.open(answer.String()).sees(http.StatusBadRequest, "another tab or browser")

	// The code is not for the second browser's PKCE verifier.
	mixed := answer.Query()
	mixed.Set("state", secondAnswer.Query().Get("state"))
	second.open(sso.CallbackPath+"?"+mixed.Encode()).sees(http.StatusForbidden, "refused this login's code")

	kept := second.client.Jar.Cookies(secondAnswer)
	second.open(secondAnswer.String()).actor()
	again := f.visitor()
	again.client.Jar.SetCookies(secondAnswer, slices.DeleteFunc(kept, func(c *http.Cookie) bool { return c.Name != ssoCookie }))
	again.open(secondAnswer.String()).sees(http.StatusForbidden, "refused this login's code")

	changed := f.visitor()
	changed.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "nonce=", "nonce=x", 1)
		return nil
	}
	changed.open("/app/login").toProvider().as(verifiedAt("example.org")).sees(http.StatusServiceUnavailable, "checking the ID token")

	slow := begin()
	f.skew.Add(int64(sealed.Life))
	slow.as(verifiedAt("example.org")).sees(http.StatusBadRequest, "has expired")
}

func withoutAPassword(f *fleet) {
	c := verifiedAt("example.org")
	v := f.logIn(c)
	actor := v.actor()
	identities, err := f.SSO.Identities(f.t.Context(), actor)
	enginetest.Check(f.t, err)
	v.send(post, "/app/account/identities/"+identities[0].ID+"/unlink", nil).sees(http.StatusConflict, "your only way to log in")
	f.visitor().open("/app/login").submit("email", c.Email, "password", "").sees(http.StatusUnauthorized, "is wrong")

	f.skew.Add(int64(access.RecentLogin))
	v.open("/app/account").submit("form", "password", "new_password", ssoPassword).sees(http.StatusForbidden, "from the last 10 minutes")
	v.submit("form", "delete").sees(http.StatusForbidden, "from the last 10 minutes")
	v.send(get, v.find(`href="([^"]+)">Log in again`), nil).as(c)
	listed, err := f.Logins.List(f.t.Context(), v.actor())
	f.expect("the new login replaces the old", err == nil && len(listed) == 1)
	v.submit("form", "delete").sees(http.StatusOK, "Your account is deleted")
	identities, err = f.stores.Identities.All(f.t.Context(), record.ByUser(actor.ID()))
	f.expect("the identity went with the account", err == nil && len(identities) == 0)

	f.logIn(c).open("/app/account").submit("form", "password", "new_password", ssoPassword).sees(http.StatusOK, "Current password")
}

func withASecondFactor(f *fleet) {
	c := verifiedAt("example.org")
	v := f.logIn(c)
	_, err := f.Accounts.Edit(f.t.Context(), access.Operator(""), v.actor().ID(), accounts.Input{Admin: input.Set(true)})
	enginetest.Check(f.t, err)
	byPassword := f.signUp(verifiedAt("example.org").Email, false)
	v.open(adminRoot+"/sign-in").submit("require", "true").sees(http.StatusOK, "A second factor is required")
	f.skew.Add(int64(time.Second))
	v.open("/app/account").sees(http.StatusOK, "Time zone")
	byPassword.open("/app/account").sees(http.StatusOK, "Set one up to go on")
	byPassword.send(post, loginsPage, url.Values{"password": {ssoPassword}}).sees(http.StatusForbidden, "requires a second factor")

	key := strings.ReplaceAll(v.open(secondFactorPage).find(`id="key">([^<]+)`), " ", "")
	code := func() string {
		f.skew.Add(int64(time.Minute))
		code, err := totp.GenerateCode(key, f.Now())
		enginetest.Check(f.t, err)
		return code
	}
	v.submit("code", code()).sees(http.StatusOK, "Save your recovery codes")
	f.logIn(c).sees(http.StatusOK, "Enter your code").open("/app/account").sees(http.StatusOK, "Log in to Waypost")
	f.logIn(c).submit("code", "1").sees(http.StatusUnauthorized, "This code is wrong").submit("code", code()).actor()

	reset, err := f.Tickets.IssueReset(f.t.Context(), access.Operator(""), v.actor().ID())
	enginetest.Check(f.t, err)
	waiting := f.logIn(c)
	f.visitor().open(reset.URL).sees(http.StatusOK, `name="code"`).submit("password", ssoPassword).sees(http.StatusUnauthorized, "Give the code").
		submit("password", ssoPassword, "code", code()).actor()
	waiting.submit("code", code()).sees(http.StatusUnauthorized, "This login has expired")
}

func TestAProviderThatRefusesHangsAndComesBack(t *testing.T) {
	t.Parallel()
	provider, stores, c := enginetest.Start(t, local.StartOIDC), storetest.Standalone(t), verifiedAt("example.org")
	f := newFleet(t, stores, provider.URL, nil)
	f.visitor().open("/app/login").toProvider().submit().sees(http.StatusForbidden, "refused the login: The user said no (access_denied)")
	newFleet(t, stores, provider.URL, func(s *config.Settings) { s.OIDC.ClientSecret = "wrong" }).logIn(c).sees(http.StatusServiceUnavailable, "(invalid_client)")
	newFleet(t, stores, provider.URL+"/", nil).visitor().open(ssoPage).sees(http.StatusServiceUnavailable, `calls itself "`+provider.URL+`"`)

	v := f.visitor().open("/app/login").toProvider()
	answer := v.callback(c).String()
	enginetest.Check(t, provider.Freeze())
	v.client.Transport = newFleet(t, stores, provider.URL, func(s *config.Settings) { s.OIDC.Timeout = 200 * time.Millisecond })
	v.open(answer).sees(http.StatusServiceUnavailable, "did not answer within 200ms")
	enginetest.Check(t, provider.Thaw())
	v.client.Transport = f
	id := v.open(answer).actor().ID()

	enginetest.Check(t, provider.Kill())
	f = newFleet(t, stores, provider.URL, nil)
	f.visitor().open("/app/login").toProvider().sees(http.StatusServiceUnavailable, "cannot connect to the single sign-on provider")
	v.open("/app/account").sees(http.StatusOK, c.Email)
	enginetest.Check(t, provider.Start(t.Context()))
	f.expect("a login works again, with the provider's new keys", f.logIn(c).actor().ID() == id)
}
