package api_test

import (
	"fmt"
	"testing"

	"waypost/shared/fault"
)

func TestADomainHasKeysOfItsOwn(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin, owner := w.admin(t), w.signUp(t, "")
		const host, path = "xn--bcher-kva.example", "/api/v1/domains/xn--bcher-kva.example"
		add := fmt.Sprintf(`{"host":"Bücher.example","workspace":%q}`, owner.Workspace)
		check := func(domain string, status int) {
			w.stranger.Get(t, "/api/v1/domains/check?domain="+domain).Expect(t, status)
		}
		check(host, 404)
		create(t, admin.Client, "/api/v1/domains", add)
		check(host, 200)
		check("go.example.net", 200)
		refused(t, admin.Post(t, "/api/v1/domains", add), fault.Conflict, "host")
		for body, field := range map[string]string{`{"host":"https://a.example/"}`: "host", `{"host":"go.example.net"}`: "host", `{"host":"a.example","workspace":"x"}`: "workspace"} {
			refused(t, admin.Post(t, "/api/v1/domains", body), fault.InvalidRequest, field)
		}

		const branded = `{"url":"example.com","alias":"sale","domain":"bücher.example"}`
		plain := shorten(t, owner.Client, aliased("sale"))
		equal(t, "the short URL", shorten(t, owner.Client, branded).ShortURL, "https://"+host+"/sale")
		refused(t, admin.Post(t, "/createURL", branded), fault.InvalidRequest, "domain")
		refused(t, owner.Post(t, "/createURL", `{"url":"bücher.example/round","alias":"round","domain":"bücher.example"}`), fault.InvalidURL, "url")
		owner.With("Host", host+":443").Do(t, "DELETE", "/sale", "").Expect(t, 204)
		equal(t, "the domain after a move", patch(t, owner.Client, plain.api(), `{"domain":"`+host+`"}`).Domain, host)

		refused(t, owner.Do(t, "PATCH", path, `{"root_url":"`+host+`"}`), fault.InvalidURL, "root_url")
		refused(t, owner.Do(t, "PATCH", path, `{"not_found_url":"`+host+`/gone"}`), fault.InvalidURL, "not_found_url")
		patch(t, owner.Client, path, `{"root_url":"example.com/home","not_found_url":"example.com/404"}`)
		patch(t, owner.Client, path, `{"not_found_url":null}`)
		contains(t, owner.Get(t, "/api/v1/domains").Body, `"root_url":"https://example.com/home","created_at"`)

		admin.Do(t, "DELETE", path, "").Expect(t, 204)
		check(host, 404)
	})
}

func TestABlockedHostIsRefusedWhereverItStands(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin := w.admin(t)
		before := shorten(t, admin.Client, `{"url":"www.bad.example/x"}`)
		create(t, admin.Client, "/api/v1/admin/blocked-hosts", `{"host":"BAD.example"}`)
		for field, value := range map[string]string{
			"url": `"title":"x","url":"a.bad.example."`, "fallback_url": `"url":"example.com","fallback_url":"bad.example"`,
			"rules[0].url":    `"url":"example.com","rules":[{"devices":["mobile"],"url":"bad.example"}]`,
			"variants[0].url": `"url":"example.com","variants":[{"url":"https://example.com@bad.example"}]`,
		} {
			refused(t, admin.Post(t, "/createURL", "{"+value+"}"), fault.InvalidURL, field)
		}
		shorten(t, admin.Client, `{"url":"notbad.example"}`)
		equal(t, "the status of an older link", patch(t, admin.Client, before.api(), `{"title":"x"}`).Status, "blocked")
		admin.Do(t, "DELETE", "/api/v1/admin/blocked-hosts/bad.example", "").Expect(t, 204)
		equal(t, "its status after unblocking", read[thing](t, admin.Client, before.api()).Status, "active")
	})
}

func TestAReportLeadsToABlock(t *testing.T) {
	type report struct {
		ID      string
		Subject struct {
			Kind, ID string
			Owners   []thing
		}
	}
	bothSetups(t, func(t *testing.T, w *world) {
		admin, spammer := w.admin(t), w.signUp(t, "")
		queue := func() []report { return read[struct{ Items []report }](t, admin.Client, "/api/v1/admin/reports").Items }
		spam, more, poll := shorten(t, spammer.Client, aliased("spam")), shorten(t, spammer.Client, aliased("more")), create(t, spammer.Client, "/api/v1/polls", newPoll)
		refused(t, w.stranger.Post(t, "/api/v1/reports", `{"key":"none","reason":"x"}`), fault.NotFound, "")
		refused(t, w.stranger.Post(t, "/api/v1/reports", `{"key":"spam","reason":" "}`), fault.InvalidRequest, "reason")
		for range 8 {
			w.stranger.Post(t, "/api/v1/reports", `{"key":"SPAM.","reason":"Phishing"}`).Expect(t, 204)
		}
		patch(t, spammer.Client, spam.api(), `{"alias":"moved"}`)
		reports := queue()
		equal(t, "the reports kept of one link", len(reports), 5)
		equal(t, "the subject", reports[0].Subject.Kind+reports[0].Subject.ID+reports[0].Subject.Owners[0].Email, "link"+spam.ID+spammer.Email)
		admin.Do(t, "DELETE", "/api/v1/admin/reports/"+reports[0].ID, "").Expect(t, 204)
		equal(t, "the reports left", len(queue()), 4)

		patch(t, admin.Client, spam.api(), `{"blocked":true}`)
		refused(t, spammer.Do(t, "PATCH", spam.api(), `{"blocked":null}`), fault.Forbidden, "blocked")
		spammer.Do(t, "DELETE", spam.api(), "").Expect(t, 204)
		refused(t, spammer.Post(t, "/createURL", aliased("moved")), fault.AliasTaken, "alias")
		equal(t, "the subject after its deletion", queue()[0].Subject.Kind, "deleted")

		key, account := apiKey(t, spammer, spammer.Workspace, "write"), "/api/v1/admin/users/"+spammer.ID
		patch(t, admin.Client, account, `{"disabled":true,"content_blocked":true}`)
		refused(t, key.Get(t, "/api/v1/me"), fault.Unauthorized, "")
		refused(t, w.logIn(t, spammer.Email, password), fault.Forbidden, "")
		patch(t, admin.Client, account, `{"disabled":false}`)
		refused(t, spammer.Get(t, "/api/v1/me"), fault.Unauthorized, "")
		equal(t, "the statuses", read[thing](t, key, more.api()).Status+" "+read[thing](t, key, "/api/v1/polls/"+poll.ID).Status, "blocked blocked")
		refused(t, admin.Do(t, "PATCH", "/api/v1/admin/users/"+admin.ID, `{"admin":false}`), fault.Conflict, "")
	})
}
