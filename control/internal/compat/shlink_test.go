package compat_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/e2e/stack"
	"waypost/shared/link"
)

const shortURLs = "/rest/v3/short-urls"

type shortURL struct {
	ShortCode, ShortURL, Domain, Title string
	Tags                               []string
	ForwardQuery                       bool
	Meta                               struct{ ValidSince, ValidUntil string }
	VisitsSummary                      struct{ Total, NonBots, Bots int }
}

type page[T any] struct {
	Data       []T
	Pagination struct{ CurrentPage, PagesCount, ItemsPerPage, ItemsInCurrentPage, TotalItems int }
}

func create(t *testing.T, c stack.Client, body string) shortURL {
	t.Helper()
	return stack.Decode[shortURL](t, c.Post(t, shortURLs, body).Expect(t, 200))
}

// list returns the page in an answer, whatever its name.
func list[T any](t *testing.T, c stack.Client, path string) (found page[T]) {
	t.Helper()
	for _, found = range stack.Decode[map[string]page[T]](t, c.Get(t, path).Expect(t, 200)) {
		break
	}
	return found
}

// problemOf returns a problem's status, type and invalid elements as one line.
func problemOf(t *testing.T, r stack.Response) string {
	t.Helper()
	p := stack.Decode[struct {
		Type, Title, Detail string
		Status              int
		InvalidElements     []string
	}](t, r)
	if p.Status != r.Status || p.Title == "" || p.Detail == "" || r.Header.Get("Content-Type") != "application/problem+json" || r.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("%d %s with %v is not a problem as Shlink writes it", r.Status, r.Body, r.Header)
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s %s", p.Status, strings.TrimPrefix(p.Type, "https://shlink.io/api/error/"), strings.Join(p.InvalidElements, " ")))
}

func testShlinkCreation(t *testing.T, m *team) {
	for fields, code := range map[string]string{
		`"customSlug":null,"title":null,"maxVisits":null,"validUntil":null,"unknown":1`: `^[\w-]{6}$`,
		`"shortCodeLength":4`:                     `^\w{4}$`,
		`"shortCodeLength":"9","pathPrefix":"p-"`: `^p-\w{9}$`,
		`"customSlug":"my slug","pathPrefix":"p"`: `^pmy-slug$`,
		`"customSlug":2026`:                       `^2026$`,
	} {
		l := create(t, m.shlink, `{"longUrl":"https://example.com/",`+fields+`}`)
		if !regexp.MustCompile(code).MatchString(l.ShortCode) || !l.ForwardQuery {
			t.Errorf("%s gives %+v", fields, l)
		}
	}

	m.add(t, "spelled", "https://example.com/", "", "Kept As Is")
	made := create(t, m.shlink, "longUrl=https://example.com/form&tags[]=Kept+As+Is&tags[]=New+Tag&forwardQuery=false&validSince=2026-01-02+03:04:05")
	equal(t, "a form", fmt.Sprint(made.Tags, made.ForwardQuery, " ", made.Meta.ValidSince), "[Kept As Is new-tag] false 2026-01-02T03:04:05+00:00")
	for fields, same := range map[string]bool{`"title":"Other","forwardQuery":true,"tags":[],"maxVisits":null`: true, `"tags":["other"]`: false} {
		found := create(t, m.shlink, `{"longUrl":"https://example.com/form","findIfExists":true,`+fields+`}`)
		equal(t, "found with "+fields, found.ShortCode == made.ShortCode, same)
		if !same {
			m.shlink.Do(t, "DELETE", shortURLs+"/"+found.ShortCode, "").Expect(t, 204)
		}
	}

	path := shortURLs + "/" + made.ShortCode
	read := m.shlink.Get(t, path).Body
	equal(t, "an answer that is sent back", m.shlink.Do(t, "PATCH", path, read).Body, read)

	shorten := shortURLs + "/shorten?longUrl=https://example.com/&apiKey=" + m.key
	for _, r := range []stack.Response{m.client.Get(t, shorten+"&format=txt"), m.client.With("Accept", "text/plain").Get(t, shorten)} {
		equal(t, "the length of "+r.Body, len(r.Body), len("https://sho.example/123456"))
	}
}

func testShlinkProblems(t *testing.T, m *team) {
	m.add(t, "exact", "https://example.com/", "", "one")
	const valid = `{"longUrl":"https://example.com/",`
	for request, want := range map[string]string{
		"GET /nothing":                              "404 not-found",
		"GET /short-urls/%ff":                       "404 not-found",
		"PUT /short-urls":                           "405 method-not-allowed",
		"DELETE /short-urls/Exact":                  "404 short-url-not-found",
		"DELETE /short-urls/exact?domain=a%20b":     "404 short-url-not-found",
		"GET /short-urls/shorten?longUrl=a.example": "401 missing-authentication",
		"POST /short-urls {":                        "400 malformed-request-body",
		"POST /short-urls [1]":                      "400 malformed-request-body",
		`POST /short-urls {"maxVisits":0,"validSince":"soon","tags":"a"}`:                "400 invalid-data longUrl tags validSince maxVisits",
		`POST /short-urls {"longUrl":"javascript:alert(1)"}`:                             "400 invalid-data longUrl",
		`POST /short-urls ` + valid + `"customSlug":"a?b"}`:                              "400 invalid-data customSlug",
		`POST /short-urls ` + valid + `"customSlug":"exact"}`:                            "400 non-unique-slug",
		`POST /short-urls ` + valid + `"domain":"foreign.example"}`:                      "400 invalid-data domain",
		`POST /short-urls ` + valid + `"shortCodeLength":3}`:                             "400 invalid-data shortCodeLength",
		`POST /short-urls ` + valid + `"shortCodeLength":200}`:                           "400 invalid-data shortCodeLength",
		`POST /short-urls ` + valid + `"validateUrl":true,"deviceLongUrls":{"ios":"a"}}`: "400 invalid-data validateUrl deviceLongUrls",
		`POST /short-urls ` + valid + `"title":"` + strings.Repeat("x", 64<<10) + `"}`:   "413 request-entity-too-large",
		`PATCH /short-urls/exact {"validUntil":"2020-01-01T00:00:00Z"}`:                  "400 invalid-data validUntil",
		`PATCH /short-urls/exact {"validUntil":"0001-01-01T00:00:00Z"}`:                  "400 invalid-data validUntil",
		"GET /short-urls?orderBy=nonBotVisits-DESC&tagsMode=some":                        "400 invalid-data orderBy tagsMode",
		"GET /short-urls?page=x&startDate=2026-02-01&endDate=2026-01-01":                 "400 invalid-data page endDate",
		"GET /tags/stats?orderBy=tag-UP":                                                 "400 invalid-data orderBy",
		"DELETE /tags?tags=one":                                                          "400 invalid-data tags",
		"PUT /tags {}":                                                                   "400 invalid-data oldName newName",
		`PUT /tags {"oldName":"none","newName":"two"}`:                                   "404 tag-not-found",
	} {
		parts := append(strings.SplitN(request, " ", 3), "")
		equal(t, fmt.Sprintf("%.150s", request), problemOf(t, m.shlink.Do(t, parts[0], "/rest/v3"+parts[1], parts[2])), want)
	}

	preflight := m.client.With("Origin", "https://app.example").With("Access-Control-Request-Headers", "x-api-key").Do(t, "OPTIONS", "/rest/v3/tags", "").Expect(t, 204)
	for name, want := range map[string]string{"Allow-Origin": "*", "Allow-Methods": "GET,DELETE,PUT", "Allow-Headers": "x-api-key", "Max-Age": "3600", "Allow-Credentials": ""} {
		equal(t, name, preflight.Header.Get("Access-Control-"+name), want)
	}
	m.shlink.Get(t, "/rest/v2/short-urls/exact").Expect(t, 200)
	equal(t, "the type of health", m.client.Get(t, "/rest/health").Expect(t, 200).Header.Get("Content-Type"), "application/health+json")
}

func testShlinkLists(t *testing.T, m *team) {
	m.visit(t, m.add(t, "lb", "https://example.com/3", "Apple", "x", "y"), 1, 0)
	m.add(t, "lc", "https://example.com/1", "Cherry", "y")
	m.visit(t, m.add(t, "la", "https://example.com/2", "Banana", "z"), 2, 1)
	for query, want := range map[string]string{
		"":                        "la lc lb {1 1 10 3 3}",
		"itemsPerPage=2&page=2":   "lb {2 2 2 1 3}",
		"itemsPerPage=2&page=3":   "{3 2 2 0 3}",
		"itemsPerPage=-1":         "la lc lb {1 1 3 3 3}",
		"searchTerm=nothing":      "{1 1 10 0 0}",
		"orderBy=dateCreated-ASC": "lb lc la", "orderBy=dateCreated-DESC": "la lc lb", "orderBy=shortCode": "la lb lc", "orderBy=title-DESC": "lc la lb",
		"orderBy=longUrl-ASC": "lc la lb", "orderBy=visits-DESC": "la lb lc", "orderBy=visits-ASC": "lc lb la",
		"searchTerm=cher": "lc", "tags[]=x&tags[]=Z": "la lb", "tags[0]=x&tags[1]=y&tagsMode=all": "lb", "domain=DEFAULT": "la lc lb", "domain=other.example": "",
		"excludeTags[]=x&excludeTags[]=y": "la", "excludeTags[]=x&excludeTags[]=y&excludeTagsMode=all": "la lc",
		"startDate=2026-03-04T06:07:07+01:00&endDate=2026-03-04T05:07:07Z": "lc",
	} {
		found := list[shortURL](t, m.shlink, shortURLs+"?"+query)
		var got []string
		for _, l := range found.Data {
			got = append(got, l.ShortCode)
		}
		if strings.HasSuffix(want, "}") {
			got = append(got, fmt.Sprint(found.Pagination))
		}
		equal(t, query, strings.Join(got, " "), want)
	}
	equal(t, "a summary in a list", fmt.Sprint(list[shortURL](t, m.shlink, shortURLs).Data[0].VisitsSummary), "{3 2 1}")
	for query, want := range map[string]string{
		"": "{[x y z] {1 1 3 3 3}}", "searchTerm=Y": "{[y] {1 1 1 1 1}}", "orderBy=tag-DESC&itemsPerPage=2&page=2": "{[x] {2 2 2 1 3}}",
		"orderBy=shortUrlsCount-DESC&itemsPerPage=1": "{[y] {1 3 1 1 3}}", "orderBy=visits-DESC&itemsPerPage=1": "{[z] {1 3 1 1 3}}",
	} {
		equal(t, "tags with "+query, fmt.Sprint(list[string](t, m.shlink, "/rest/v3/tags?"+query)), want)
	}
}

func testShlinkVisits(t *testing.T, m *team) {
	m.visit(t, m.add(t, "visited", "https://example.com/", "", "a/b"), 2, 1)
	visits := list[json.RawMessage](t, m.shlink, shortURLs+"/visited/visits").Data
	if len(visits) != 3 {
		t.Fatalf("the visits are %s", visits)
	}
	equal(t, "the newest visit", string(visits[0]),
		`{"referer":"","date":"2026-03-04T05:06:09+00:00","userAgent":"curl bot","visitLocation":null,"potentialBot":true,"visitedUrl":null,"redirectUrl":null}`)
	equal(t, "the oldest visit", string(visits[2]),
		`{"referer":"https://news.example/","date":"2026-03-04T05:06:07+00:00","userAgent":"Mozilla/5.0 (X11; Linux x86_64; rv:1.0) Gecko/20100101 Firefox/1.0","visitLocation":`+
			`{"countryCode":"DE","countryName":"Germany","regionName":"","cityName":"Bonn","latitude":null,"longitude":null,"timezone":"","isEmpty":false},`+
			`"potentialBot":false,"visitedUrl":null,"redirectUrl":null}`)
	for path, want := range map[string]int{
		"/tags/a%2Fb/visits": 3, "/tags/a/b/visits?domain=other.example": 0, "/domains/sho.example/visits": 3, "/visits/non-orphan?excludeBots": 2,
		"/visits/non-orphan?excludeBots=false": 3, "/visits/non-orphan?startDate=2026-03-04T05:06:08Z&endDate=2026-03-04T05:06:08Z": 1,
		"/visits/non-orphan?startDate=1900-01-01&endDate=3000-01-01": 3, "/visits/non-orphan?page=2": 0,
	} {
		equal(t, path, len(list[json.RawMessage](t, m.shlink, "/rest/v3"+path).Data), want)
	}
}

func testShlinkRules(t *testing.T, m *team) {
	l, path := m.add(t, "ruled", "https://example.com/", ""), shortURLs+"/ruled/redirect-rules"
	set := func(conditions ...string) stack.Response {
		for i, c := range conditions {
			kind, value, _ := strings.Cut(c, "=")
			conditions[i] = fmt.Sprintf(`{"type":%q,"matchKey":null,"matchValue":%q}`, kind, value)
		}
		return m.shlink.Post(t, path, `{"redirectRules":[{"longUrl":"https://example.com/r","conditions":[`+strings.Join(conditions, ",")+`]}]}`)
	}
	shown := func(r stack.Response) string {
		return fmt.Sprint(stack.Decode[struct {
			RedirectRules []struct {
				Priority   int
				Conditions []struct{ MatchValue string }
			}
		}](t, r.Expect(t, 200)).RedirectRules)
	}
	equal(t, "the answer", shown(set("language=pt_BR", "device=mobile", "device=ios", "geolocation-country-code=BR")), "[{1 [{ios} {mobile} {pt-BR} {BR}]}]")
	for _, refused := range [][]string{{}, {"browser=firefox"}, {"ip-address=192.0.2.1"}, {"device=toaster"}, {"language=de", "language=fr"}} {
		equal(t, fmt.Sprint(refused), problemOf(t, set(refused...)), "400 invalid-data redirectRules")
	}
	stored, err := m.app.Links.Get(t.Context(), m.owner, l.ID)
	stack.Must(t, err)
	equal(t, "the stored rules", fmt.Sprint(stored.Rules), "[{[BR] [iOS] [mobile tablet] [pt-BR] https://example.com/r}]")

	several := link.Options{Rules: []link.Rule{{Countries: []string{"DE", "AT"}, Systems: []string{"macOS", "Linux"}, URL: "https://example.com/r"}}}
	_, err = m.app.Links.Edit(t.Context(), m.owner, l.ID, links.Input{Options: several, Given: linkoption.Editable})
	stack.Must(t, err)
	equal(t, "a rule with several values", shown(m.shlink.Get(t, path)), "[{1 [{macos} {DE}]} {2 [{macos} {AT}]} {3 [{linux} {DE}]} {4 [{linux} {AT}]}]")
	equal(t, "no rules", shown(m.shlink.Post(t, path, `{"redirectRules":[]}`)), "[]")
}
