package upgrade

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"waypost/e2e/stack"
)

const (
	adminEmail, ownerEmail, editorEmail = "admin@example.com", "owner@example.com", "editor@example.com"

	domain  = "brand.example"
	farOff  = "2190-01-01T00:00:00Z"
	firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
)

// sample is one of everything that Waypost stores, made through the API, and the checks that find it again.
// Add what a release newly stores before recording it. Nothing here may expire.
type sample struct {
	t            *testing.T
	stack        *stack.Stack
	admin, owner stack.Client

	// reads change nothing, and so come before uses, which visit and vote.
	reads, uses []check
	// counted is the sum of the votes and the spent visits.
	counted  int64
	lastPoll string
}

func fill(t *testing.T, s *stack.Stack) *sample {
	m := &sample{t: t, stack: s, admin: s.Admin(t), owner: s.SignUp(t, ownerEmail)}
	m.addAccounts()
	m.addLinks()
	m.addAbuse()
	m.addPolls()
	s.AwaitShipped(t)
	return m
}

func (m *sample) checks() []check { return slices.Concat(m.reads, m.uses) }

func (m *sample) read(login string, paths ...string) {
	for _, path := range paths {
		m.reads = append(m.reads, check{Login: login, Path: path, Status: http.StatusOK})
	}
}

func (m *sample) use(checks ...check) { m.uses = append(m.uses, checks...) }

// do sends a request now.
func (m *sample) do(c check) stack.Response {
	m.t.Helper()
	if strings.HasSuffix(c.Path, "/vote") {
		m.counted++
	}
	return newSender(m.stack).send(m.t, c).Expect(m.t, c.Status)
}

func (m *sample) create(as stack.Client, path, body string) stack.Response {
	m.t.Helper()
	return as.Post(m.t, "/api/v1/"+path, body).Expect(m.t, http.StatusCreated)
}

func (m *sample) patch(as stack.Client, path, body string) {
	m.t.Helper()
	if r := as.Do(m.t, http.MethodPatch, "/api/v1/"+path, body); r.Status >= http.StatusMultipleChoices {
		m.t.Fatal(r.Is(http.StatusOK))
	}
}

func (m *sample) user(as stack.Client) (user struct{ ID, Workspace string }) {
	return stack.Decode[struct {
		User struct{ ID, Workspace string }
	}](m.t, as.Get(m.t, "/api/v1/me")).User
}

func (m *sample) addAccounts() {
	t := m.t
	m.patch(m.owner, "me", `{"time_zone": "Europe/Berlin"}`)
	team := "?workspace=" + field(t, m.create(m.owner, "workspaces", `{"name": "Team"}`), "id")
	editor := m.stack.SignUp(t, editorEmail)
	ticket := field(t, m.create(m.owner, "invitations"+team, `{"role": "editor"}`), "ticket")
	editor.Post(t, "/api/v1/invitations/accept", fmt.Sprintf(`{"ticket": %q}`, ticket)).Expect(t, http.StatusOK)
	m.create(editor, "links"+team, `{"url": "https://example.com/team", "alias": "team"}`)
	m.patch(m.admin, "admin/users/"+m.user(m.stack.SignUp(t, "disabled@example.com")).ID, `{"disabled": true}`)
	reader := field(t, m.create(m.owner, "keys", `{"name": "reports", "scopes": ["read"], "expires_at": "`+farOff+`"}`), "key")
	writer := field(t, m.create(editor, "keys"+team, `{"name": "script", "scopes": ["write"]}`), "key")
	m.create(m.admin, "domains", fmt.Sprintf(`{"host": %q, "workspace": %q}`, domain, m.user(m.owner).Workspace))
	m.patch(m.owner, "domains/"+domain, `{"root_url": "https://example.com/root", "not_found_url": "https://example.com/lost"}`)

	m.read(adminEmail, "/api/v1/admin/users", "/api/v1/admin/workspaces", "/api/v1/admin/domains")
	m.read(ownerEmail, "/api/v1/me", "/api/v1/keys", "/api/v1/keys"+team, "/api/v1/members"+team, "/api/v1/domains")
	m.read(editorEmail, "/api/v1/me", "/api/v1/links"+team)
	m.reads = append(m.reads,
		check{Token: m.owner.Token, Path: "/api/v1/me", Status: http.StatusOK, LostBy: []loss{backup, wipe}},
		check{Token: reader, Path: "/api/v1/domains", Status: http.StatusOK},
		check{Token: writer, Path: "/api/v1/links", Status: http.StatusOK},
		check{Token: reader, Path: "/api/v1/links", Body: `{"url": "https://example.com"}`, Status: http.StatusForbidden},
		check{Path: "/api/v1/auth/login", Body: credentials("disabled@example.com"), Status: http.StatusForbidden},
	)
	m.use(visit("/team", http.StatusFound), visit("/", http.StatusFound, "Host", domain), visit("/nothing", http.StatusFound, "Host", domain))
}

// visit is a browser's request. header alternates names and values.
func visit(path string, status int, header ...string) check {
	c := check{Path: path, Status: status, Header: map[string]string{"User-Agent": firefox}}
	for pair := range slices.Chunk(header, 2) {
		c.Header[pair[0]] = pair[1]
	}
	return c
}

func (m *sample) addLinks() {
	t := m.t
	plain := m.owner.Shorten(t, `{"url": "https://example.com/München?a=b+c#d", "alias": "plain", "title": "Über 東京タワー案内 spring", "tags": ["sale", "News"]}`)
	for _, fields := range []string{
		`"alias": "café", "expires_at": "` + farOff + `"`,
		`"alias": "Spring", "forward_query": true`,
		`"alias": "plain", "domain": "` + domain + `"`,
		`"alias": "later", "starts_at": "` + farOff + `"`,
		`"alias": "off", "disabled": true`,
		`"alias": "secret", "password": "open sesame"`,
		`"alias": "twice", "max_visits": 2, "fallback_url": "https://example.com/sold-out"`,
		`"alias": "once", "max_visits": 1`,
		`"alias": "split", "variants": [{"url": "https://example.com/variant", "weight": 3}, {"url": "https://example.com/variant", "weight": 1}]`,
		`"alias": "rules", "rules": [{"systems": ["iOS"], "devices": ["mobile"], "url": "https://example.com/ios"},
			{"languages": ["de"], "url": "https://example.com/de"}, {"countries": ["US"], "url": "https://example.com/us"}]`,
	} {
		m.owner.Shorten(t, `{"url": "https://example.com/option?n=1", `+fields+`}`)
	}
	generated := m.owner.Shorten(t, `{"url": "https://example.com/generated"}`)
	m.owner.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", "key,url,clicks\nold/path.html,https://example.com/imported,41\n").Expect(t, http.StatusOK)
	anonymous := m.stack.Client().Shorten(t, `{"url": "https://example.com/anonymous", "alias": "anonymous"}`)
	claimed := m.stack.Client().Shorten(t, `{"url": "https://example.com/claimed", "alias": "claimed"}`)

	visits := []check{
		visit("/plain", http.StatusFound, "Referer", "https://news.example/a", "Accept-Language", "fr"),
		visit("/plain", http.StatusFound, "User-Agent", iPhone, "X-Forwarded-For", "8.8.8.8"),
		visit("/plain", http.StatusFound, "User-Agent", "Googlebot/2.1"),
		visit("/plain", http.StatusFound, "Host", domain),
		visit("/rules", http.StatusFound), visit("/rules", http.StatusFound, "User-Agent", iPhone),
		visit("/rules", http.StatusFound, "Accept-Language", "de"), visit("/rules", http.StatusFound, "X-Forwarded-For", "8.8.8.8"),
		visit("/split", http.StatusFound), visit("/twice", http.StatusFound), visit(generated.Path(), http.StatusFound),
		visit("/old/path.html", http.StatusFound), visit("/anonymous", http.StatusFound), visit("/claimed", http.StatusFound),
	}
	for _, c := range append(visits, visit("/once", http.StatusFound)) {
		m.do(c)
	}
	m.counted += 2
	m.stack.AwaitShipped(t)
	m.owner.Post(t, claimed.API()+"/claim", fmt.Sprintf(`{"manage_token": %q}`, claimed.ManageToken)).Expect(t, http.StatusOK)

	now := time.Now().UTC()
	span := "/stats?" + url.Values{"from": {now.AddDate(0, 0, -1).Format(time.DateOnly)}, "to": {now.AddDate(0, 0, 1).Format(time.DateOnly)}, "interval": {"day"}}.Encode()
	m.read(ownerEmail, "/api/v1/links", "/api/v1/links?q=spri", "/api/v1/links?q=generated", "/api/v1/links?tag=News", "/api/v1/links?key=plain",
		"/api/v1"+span, plain.API()+span, plain.API()+span+"&bots=exclude", claimed.API()+span)
	m.reads = append(m.reads, check{Token: anonymous.ManageToken, Path: anonymous.API(), Status: http.StatusOK})
	m.use(visits...)
	m.use(
		visit("/twice", http.StatusFound), visit("/once", http.StatusGone), visit("/later", http.StatusNotFound), visit("/off", http.StatusGone),
		visit("/caf%C3%A9", http.StatusFound), visit("/Spring?n=2&more=3", http.StatusFound), visit("/secret", http.StatusOK),
		check{Path: "/secret", Body: "password=open+sesame", Status: http.StatusSeeOther},
		check{Login: ownerEmail, Path: "/api/v1/links", Body: `{"url": "https://example.com", "alias": "plain"}`, Status: http.StatusConflict},
	)
}

func (m *sample) addAbuse() {
	t := m.t
	m.patch(m.admin, "admin/links/"+m.owner.Shorten(t, `{"url": "https://example.com/bad", "alias": "blocked"}`).ID, `{"blocked": true}`)
	m.owner.Shorten(t, `{"url": "https://www.bad.example/", "alias": "bad-host"}`)
	m.create(m.admin, "admin/blocked-hosts", `{"host": "bad.example", "reason": "phishing"}`)
	spammer := m.stack.SignUp(t, "spammer@example.com")
	spammer.Shorten(t, `{"url": "https://example.com/spam", "alias": "spam"}`)
	m.patch(m.admin, "admin/users/"+m.user(spammer).ID, `{"content_blocked": true}`)
	m.do(check{Path: "/api/v1/reports", Body: `{"key": "plain", "reason": "Looks odd"}`, Status: http.StatusNoContent})

	m.read(adminEmail, "/api/v1/admin/blocked-hosts", "/api/v1/admin/reports")
	m.use(visit("/blocked", http.StatusGone), visit("/bad-host", http.StatusGone), visit("/spam", http.StatusGone))
}

// addPoll returns the API path of a new poll that never expires.
func (m *sample) addPoll(as stack.Client, settings string) (path string, created stack.Response) {
	created = m.create(as, "polls", `{"title": "Lunch?", "options": ["Soup", "Pie", "Crêpe"], "expires_at": null, `+settings+`}`)
	return "/api/v1/polls/" + field(m.t, created, "poll_id"), created
}

func vote(poll, indices string, status int, header ...string) check {
	c := visit(poll+"/vote", status, header...)
	c.Body = `{"option_indices": ` + indices + `}`
	return c
}

// newVoter votes, and returns the browser's cookie.
func (m *sample) newVoter(poll, indices string) string {
	var cookies []string
	for _, line := range m.do(vote(poll, indices, http.StatusOK)).Header.Values("Set-Cookie") {
		cookie, _, _ := strings.Cut(line, ";")
		cookies = append(cookies, cookie)
	}
	return strings.Join(cookies, "; ")
}

func (m *sample) addPolls() {
	t := m.t
	byBrowser, _ := m.addPoll(m.owner, `"show_results": "after_vote", "max_choices": 2, "closes_at": "`+farOff+`"`)
	cookie := m.newVoter(byBrowser, "[0, 2]")
	m.newVoter(byBrowser, "[2]")
	m.use(vote(byBrowser, "[1]", http.StatusConflict, "Cookie", cookie),
		visit(byBrowser+"/results", http.StatusOK, "Cookie", cookie), visit(byBrowser+"/results", http.StatusForbidden))

	byAddress, _ := m.addPoll(m.owner, `"one_vote_per": "ip"`)
	m.do(vote(byAddress, "[1]", http.StatusOK, "X-Forwarded-For", "192.0.2.1"))
	m.use(vote(byAddress, "[0]", http.StatusConflict, "X-Forwarded-For", "192.0.2.1"), vote(byAddress, "[0]", http.StatusOK, "X-Forwarded-For", "192.0.2.2"))

	byInvite, _ := m.addPoll(m.owner, `"one_vote_per": "invite"`)
	invites := stack.Decode[struct{ Invites []struct{ Token string } }](t, m.owner.Post(t, byInvite+"/invites", `{"count": 2}`)).Invites
	invited := func(i, status int) check {
		return vote(byInvite, fmt.Sprintf(`[0], "invite": %q`, invites[i].Token), status)
	}
	m.do(invited(0, http.StatusOK))
	m.use(invited(0, http.StatusConflict), invited(1, http.StatusOK))

	// A changed vote takes the earlier ballot out of the tally, so it shows whether that ballot was kept.
	ranked, _ := m.addPoll(m.owner, `"kind": "ranked", "allow_change": true`)
	for _, order := range []string{"[0, 1, 2]", "[0]", "[1, 2]", "[1, 0, 2]"} {
		m.newVoter(ranked, order)
	}
	m.use(vote(ranked, "[2, 0]", http.StatusOK, "Cookie", m.newVoter(ranked, "[2, 1]")))

	closed, _ := m.addPoll(m.owner, `"one_vote_per": "none", "show_results": "after_close"`)
	m.newVoter(closed, "[1]")
	m.owner.Post(t, closed+"/close", "").Expect(t, http.StatusOK)
	m.use(vote(closed, "[1]", http.StatusConflict))

	anonymous, created := m.addPoll(m.stack.Client(), `"show_results": "owner"`)
	m.newVoter(anonymous, "[2]")
	m.reads = append(m.reads, check{Token: field(t, created, "manage_token"), Path: anonymous + "/results", Status: http.StatusOK})

	m.read(ownerEmail, "/api/v1/polls")
	for _, poll := range []string{byBrowser, byAddress, byInvite, ranked, closed} {
		m.read(ownerEmail, poll+"/results")
		m.use(check{Login: ownerEmail, Path: poll + "/results", Status: http.StatusOK})
	}
	m.lastPoll, _ = m.addPoll(m.admin, `"one_vote_per": "none"`)
	m.newVoter(m.lastPoll, "[0]")
	m.reads = append(m.reads, check{Path: m.lastPoll + "/results", Status: http.StatusOK, LostBy: []loss{wipe}})
}

// awaitCopies waits until a cluster's catalog has a copy of every count.
func (m *sample) awaitCopies() {
	db := openMongo(m.t, m.stack.MongoURL)
	stack.Eventually(m.t, func() error {
		var copies int64
		for _, collection := range []string{"visit_counts", "tally_copies"} {
			var rows []struct {
				Body struct{ Spent, Ballots int64 }
			}
			cursor, err := db.Collection(collection).Find(m.t.Context(), bson.D{})
			stack.Must(m.t, err)
			stack.Must(m.t, cursor.All(m.t.Context(), &rows))
			for _, row := range rows {
				copies += row.Body.Spent + row.Body.Ballots
			}
		}
		if copies != m.counted {
			return fmt.Errorf("the catalog has copies of %d votes and visits, want %d", copies, m.counted)
		}
		return nil
	})
}

// lastMoments adds a vote and some clicks while analytics is unavailable, and kills the edge with those in its spool.
func (m *sample) lastMoments() {
	const spooled = 3
	for range spooled {
		m.do(visit("/plain", http.StatusFound, "Referer", "https://spooled.example/"))
	}
	m.newVoter(m.lastPoll, "[1]")
	edge := m.stack.Edges[0]
	if pending, err := edge.Metric(m.t.Context(), "waypost_spool_pending_clicks"); pending != spooled {
		m.t.Fatalf("the spool has %v clicks, want %d: %v", pending, spooled, err)
	}
	stack.Must(m.t, edge.Kill())
}
