package api_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/paging"
	"waypost/e2e/stack"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	factorPath = "/api/v1/me/second-factor"
	loginsPath = "/api/v1/me/logins"
	policyPath = "/api/v1/admin/login-policy"
	codeStep   = 30 * time.Second
)

// signInWorld has a clock that stands still, so that no code ends while a test types it.
type signInWorld struct {
	*world
	now *atomic.Int64
}

func (w signInWorld) pass(d time.Duration) { w.now.Add(int64(d)) }

// another returns a second control on the same stores and clock.
func (w signInWorld) another(t *testing.T, changes ...func(*config.Settings)) signInWorld {
	t.Helper()
	other := signInWorld{newWorld(t, w.stores, changes...), w.now}
	other.app.Clock = w.app.Clock
	return other
}

type factorStatus struct {
	Enabled, Required bool
	Left              int `json:"recovery_codes_left"`
	Key, URI          string
}

// guarded is a user with a second factor.
type guarded struct {
	person
	key      string
	recovery []string
}

func (w signInWorld) code(t *testing.T, key string, steps int) string {
	t.Helper()
	code, err := totp.GenerateCode(key, w.app.Now().Add(time.Duration(steps)*codeStep))
	stack.Must(t, err)
	return code
}

// nextCode waits, by the test's clock, for a code that has not been used.
func (w signInWorld) nextCode(t *testing.T, g guarded) string {
	t.Helper()
	w.pass(3 * codeStep)
	return w.code(t, g.key, 0)
}

func bothFactors(code string) string { return fmt.Sprintf(`{"password":%q,"code":%q}`, password, code) }

func recoveryCodes(t *testing.T, r stack.Response) []string {
	t.Helper()
	return stack.Decode[struct {
		Codes []string `json:"recovery_codes"`
	}](t, r.Expect(t, 201)).Codes
}

func (w signInWorld) guard(t *testing.T, p person) guarded {
	t.Helper()
	key := read[factorStatus](t, p.Client, factorPath).Key
	return guarded{p, key, recoveryCodes(t, p.Post(t, factorPath, bothFactors(w.code(t, key, 0))))}
}

func logInBody(p person, code string) string {
	return fmt.Sprintf(`{"email":%q,"password":%q,"code":%q}`, p.Email, password, code)
}

func (w signInWorld) logInWith(t *testing.T, g guarded, code string) stack.Response {
	t.Helper()
	return w.stranger.Post(t, "/api/v1/auth/login", logInBody(g.person, code))
}

// logAbout returns the administration's entries about a user as JSON, oldest first.
func (w signInWorld) logAbout(t *testing.T, id string) string {
	t.Helper()
	page, err := w.app.Audit.OfAdministration(t.Context(), access.Operator(""), paging.Request{Limit: paging.MaxSize})
	stack.Must(t, err)
	entries := slices.DeleteFunc(page.Items, func(e store.AuditEntry) bool { return e.Subject.ID != id })
	slices.Reverse(entries)
	text, err := json.Marshal(entries)
	stack.Must(t, err)
	return string(text)
}

func TestSigningIn(t *testing.T) {
	bothSetups(t, func(t *testing.T, plain *world) {
		w := signInWorld{plain, new(atomic.Int64)}
		w.now.Store(time.Now().UnixNano())
		w.app.Clock = func() time.Time { return time.Unix(0, w.now.Load()) }
		admin := w.admin(t)
		for _, c := range []struct {
			name string
			test func(*testing.T, signInWorld, person)
		}{
			{"a second factor is set up with the password and a code, and ends other logins", settingUpAFactor},
			{"each code logs in once", codesWorkOnce},
			{"wrong codes are limited, and recovery codes still work", wrongCodesAreLimited},
			{"a reset link takes the code before it changes anything", resetTakesTheCode},
			{"under another secret only recovery codes work", factorUnderAnotherSecret},
			{"an administrator resets a lost factor", resettingAFactor},
			{"users see and end their logins", listingLogins},
			{"without password logins no password or reset link lets anyone in", passwordsTurnedOff},
			{"a required factor holds present logins to setting one up", requiringAFactor},
		} {
			t.Run(c.name, func(t *testing.T) { c.test(t, w, admin) })
		}
	})
}

func settingUpAFactor(t *testing.T, w signInWorld, _ person) {
	p := w.signUp(t, "")
	other := w.personOf(t, w.logIn(t, p.Email, password))
	offer := read[factorStatus](t, p.Client, factorPath)
	contains(t, offer.URI, "secret="+offer.Key)
	equal(t, "the same key for another login", read[factorStatus](t, other.Client, factorPath).Key == offer.Key, false)
	refused(t, p.Post(t, factorPath, `{"password":"wrong","code":"`+w.code(t, offer.Key, 0)+`"}`), fault.InvalidRequest, "password")
	refused(t, p.Post(t, factorPath, bothFactors(w.code(t, offer.Key, 5))), fault.InvalidRequest, "code")

	g := w.guard(t, p)
	equal(t, "the status", read[factorStatus](t, p.Client, factorPath), factorStatus{Enabled: true, Left: 10})
	refused(t, other.Get(t, "/api/v1/me"), fault.Unauthorized, "")
	refused(t, p.Post(t, factorPath, bothFactors(w.nextCode(t, g))), fault.Conflict, "")

	fresh := recoveryCodes(t, p.Post(t, factorPath+"/recovery-codes", bothFactors(w.nextCode(t, g))))
	refused(t, p.Do(t, "DELETE", factorPath, bothFactors(g.recovery[0])), fault.InvalidRequest, "code")
	stored, err := w.stores.Users.Get(t.Context(), p.ID)
	stack.Must(t, err)
	p.Do(t, "DELETE", factorPath, bothFactors(fresh[0])).Expect(t, 204)
	w.logIn(t, p.Email, password).Expect(t, 200)
	equal(t, "the old key offered again", read[factorStatus](t, p.Client, factorPath).Key == g.key, false)

	log := w.logAbout(t, p.ID)
	contains(t, log, `{"field":"second_factor","after":true,"secret":true}`)
	contains(t, log, `{"field":"recovery_codes","before":true,"after":true,"secret":true}`)
	contains(t, log, `{"field":"second_factor","before":true,"secret":true}`)
	for _, hidden := range []string{g.key, fresh[1], strings.ReplaceAll(fresh[1], "-", "")} {
		equal(t, "a secret in the catalog or the log", strings.Contains(fmt.Sprintf("%s %s %s", log, stored.SecondFactor.SealedKey, stored.SecondFactor.RecoveryHashes), hidden), false)
	}
}

func codesWorkOnce(t *testing.T, w signInWorld, _ person) {
	g := w.guard(t, w.signUp(t, ""))
	missing := w.logIn(t, g.Email, password)
	refused(t, missing, fault.SecondFactorRequired, "code")
	equal(t, "the cookie without a code", missing.Header.Get("Set-Cookie"), "")
	refused(t, w.logIn(t, g.Email, "wrong"), fault.Unauthorized, "")
	contains(t, refused(t, w.logInWith(t, g, w.code(t, g.key, 0)), fault.Unauthorized, "code"), "has been used")

	w.pass(10 * codeStep)
	for _, c := range []struct{ steps, status int }{{-2, 401}, {2, 401}, {-1, 200}, {1, 200}, {0, 401}} {
		equal(t, fmt.Sprint("the status for the code of step ", c.steps), w.logInWith(t, g, w.code(t, g.key, c.steps)).Status, c.status)
	}
	for _, code := range []string{w.nextCode(t, g), " " + strings.ToUpper(g.recovery[0])} {
		statuses := atOnce(t, 3, w.stranger, "/api/v1/auth/login", func(int) string { return logInBody(g.person, code) })
		equal(t, "logins and refusals with one code", [2]int{statuses[200], statuses[401]}, [2]int{1, 2})
	}
	equal(t, "recovery codes left", read[factorStatus](t, g.Client, factorPath).Left, 9)
	log := w.logAbout(t, g.ID)
	equal(t, "logins in the log", strings.Count(log, `"user.logged_in"`), 4)
	contains(t, log, `{"field":"second_factor","after":"recovery_code"}`)
}

func wrongCodesAreLimited(t *testing.T, w signInWorld, _ person) {
	g := w.guard(t, w.signUp(t, ""))
	w = w.another(t, func(s *config.Settings) { s.RateLimits = true })
	from := func(i int) stack.Client { return w.stranger.With(addressHeader, fmt.Sprint("192.0.2.", i)) }
	w.logInWith(t, g, w.nextCode(t, g)).Expect(t, 200)
	for i := range 5 {
		refused(t, from(i).Post(t, "/api/v1/auth/login", logInBody(g.person, w.code(t, g.key, 5+i))), fault.Unauthorized, "code")
	}
	refused(t, from(9).Post(t, "/api/v1/auth/login", logInBody(g.person, w.nextCode(t, g))), fault.RateLimited, "")
	w.logInWith(t, g, g.recovery[0]).Expect(t, 200)
}

func resetTakesTheCode(t *testing.T, w signInWorld, admin person) {
	g := w.guard(t, w.signUp(t, ""))
	ticket := create(t, admin.Client, "/api/v1/admin/users/"+g.ID+"/reset", "").Ticket
	reset := func(code string) stack.Response {
		return w.stranger.Post(t, "/api/v1/auth/reset", fmt.Sprintf(`{"ticket":%q,"password":"quiet marmot ladder","code":%q}`, ticket, code))
	}
	refused(t, reset(""), fault.SecondFactorRequired, "code")
	refused(t, reset(w.code(t, g.key, 5)), fault.Unauthorized, "code")
	g.Get(t, "/api/v1/me").Expect(t, 200)
	w.personOf(t, reset(w.nextCode(t, g)).Expect(t, 200)).Get(t, "/api/v1/me").Expect(t, 200)
	refused(t, w.logIn(t, g.Email, "quiet marmot ladder"), fault.SecondFactorRequired, "code")
}

func factorUnderAnotherSecret(t *testing.T, w signInWorld, _ person) {
	g := w.guard(t, w.signUp(t, ""))
	w = w.another(t, func(s *config.Settings) { s.Secret = "another secret" })
	contains(t, refused(t, w.logInWith(t, g, w.nextCode(t, g)), fault.Unauthorized, "code"), "secret has changed")
	p := w.personOf(t, w.logInWith(t, g, g.recovery[0]).Expect(t, 200))
	p.Do(t, "DELETE", factorPath, bothFactors(g.recovery[1])).Expect(t, 204)
	g = w.guard(t, p)
	w.logInWith(t, g, w.nextCode(t, g)).Expect(t, 200)
}

func resettingAFactor(t *testing.T, w signInWorld, admin person) {
	g := w.guard(t, w.signUp(t, ""))
	admin.Do(t, "DELETE", "/api/v1/admin/users/"+g.ID+"/second-factor", "").Expect(t, 204)
	refused(t, g.Get(t, "/api/v1/me"), fault.Unauthorized, "")
	w.logIn(t, g.Email, password).Expect(t, 200)
	contains(t, w.logAbout(t, g.ID), `"actor":{"type":"user","id":"`+admin.ID)
	contains(t, refused(t, admin.Do(t, "DELETE", "/api/v1/admin/users/"+admin.ID+"/second-factor", ""), fault.Conflict, ""), "your own")
}

type listedLogin struct {
	ID, Method, Browser, Network string
	Current                      bool
	CreatedAt                    time.Time `json:"created_at"`
	LastUsedAt                   time.Time `json:"last_used_at"`
}

func listingLogins(t *testing.T, w signInWorld, admin person) {
	p, began := w.signUp(t, ""), w.app.Now()
	list := func() []listedLogin { return read[struct{ Items []listedLogin }](t, p.Client, loginsPath).Items }
	firstRelease := func() stack.Client {
		token := secret.NewToken("wps")
		stack.Must(t, w.stores.Sessions.Put(t.Context(), secret.Hash(token), account.Session{User: p.ID}, time.Hour))
		return p.As(token)
	}
	const firefox = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:130.0) Gecko/20100101 Firefox/130.0"
	laptop := w.personOf(t, w.stranger.With("User-Agent", firefox).With(addressHeader, "192.0.2.77").Post(t, "/api/v1/auth/login", logInBody(p, "")))
	old := firstRelease()
	w.pass(2 * time.Minute)
	old.With("User-Agent", "curl/8.5.0").With(addressHeader, "2001:db8:1:2::9").Get(t, "/api/v1/me").Expect(t, 200)
	w.pass(2 * time.Minute)

	logins := list()
	var got []string
	for _, l := range logins {
		got = append(got, fmt.Sprint(l.Current, " ", l.Method, " ", l.Browser, " ", l.Network, " ", l.LastUsedAt.Sub(began), " ", l.CreatedAt.Equal(began)))
	}
	equal(t, "the logins", strings.Join(got, "\n"), `true password Go-http-client/1.1  4m0s true
false password curl/8.5.0 2001:db8:1::/48 2m0s false
false password Firefox on Windows 192.0.2.0/24 0s true`)

	refused(t, admin.Do(t, "DELETE", loginsPath+"/"+logins[2].ID, ""), fault.NotFound, "")
	p.Do(t, "DELETE", loginsPath+"/"+logins[2].ID, "").Expect(t, 204)
	refused(t, laptop.Get(t, "/api/v1/me"), fault.Unauthorized, "")
	old.Get(t, "/api/v1/me").Expect(t, 200)

	key := apiKey(t, p, p.Workspace, "read")
	p.Post(t, loginsPath+"/end-others", "").Expect(t, 204)
	refused(t, old.Get(t, "/api/v1/me"), fault.Unauthorized, "")
	key.Get(t, "/api/v1/links").Expect(t, 200)
	equal(t, "the logins left", len(list()), 1)
	contains(t, w.logAbout(t, p.ID), `"user.login_ended"`)
	contains(t, w.logAbout(t, p.ID), `"user.other_logins_ended"`)
}

func passwordsTurnedOff(t *testing.T, w signInWorld, admin person) {
	p := w.signUp(t, "")
	ticket := create(t, admin.Client, "/api/v1/admin/users/"+p.ID+"/reset", "").Ticket
	off := w.another(t, func(s *config.Settings) { s.NoPasswords = true }).stranger
	for path, body := range map[string]string{
		"/api/v1/auth/login":                     logInBody(p, ""),
		"/api/v1/auth/forgot":                    `{"email":"new@example.org"}`,
		"/api/v1/auth/signup":                    `{"email":"new@example.org","password":"quiet marmot ladder"}`,
		"/api/v1/auth/reset":                     `{"ticket":"` + ticket + `","password":"quiet marmot ladder"}`,
		"/api/v1/me/password":                    `{"current_password":"` + password + `","new_password":"quiet marmot ladder"}`,
		"/api/v1/admin/users/" + p.ID + "/reset": "",
	} {
		client := off.As(p.Client.Token)
		if body == "" {
			client = off.As(admin.Client.Token)
		}
		contains(t, refused(t, client.Post(t, path, body), fault.Forbidden, ""), "Passwords are turned off")
	}
}

func requiringAFactor(t *testing.T, w signInWorld, admin person) {
	p, other := w.signUp(t, ""), w.another(t)
	key, elsewhere := apiKey(t, p, p.Workspace, "read"), other.stranger.As(p.Client.Token)
	elsewhere.Get(t, "/api/v1/links").Expect(t, 200)
	refused(t, admin.Do(t, "PATCH", policyPath, `{"require_second_factor":true}`), fault.Conflict, "")
	w.guard(t, admin)
	admin.Do(t, "PATCH", policyPath, `{"require_second_factor":true}`).Expect(t, 200)
	contains(t, admin.Get(t, policyPath).Body, `"require_second_factor":true`)
	contains(t, w.logAbout(t, account.LoginPolicyID), `{"field":"require_second_factor","after":true}`)

	newcomer := w.signUp(t, "")
	for _, c := range []stack.Client{p.Client, newcomer.Client, w.personOf(t, w.logIn(t, p.Email, password)).Client} {
		refused(t, c.Post(t, "/api/v1/links", aliased("")), fault.SecondFactorNotSetUp, "")
		refused(t, c.Post(t, "/api/v1/keys", `{"name":"x","scopes":["read"]}`), fault.SecondFactorNotSetUp, "")
	}
	w.pass(time.Second)
	refused(t, elsewhere.Get(t, "/api/v1/links"), fault.SecondFactorNotSetUp, "")
	key.Get(t, "/api/v1/links").Expect(t, 200)

	w.guard(t, p)
	elsewhere.Get(t, "/api/v1/links").Expect(t, 200)
	admin.Do(t, "PATCH", policyPath, `{"require_second_factor":false}`).Expect(t, 200)
	newcomer.Get(t, "/api/v1/links").Expect(t, 200)
}
